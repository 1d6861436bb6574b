export default function ({ parentElement, data }) {
  const button = parentElement.querySelector(".download-button");
  const failure = parentElement.querySelector(".download-failure");
  const label = button.querySelector("span");
  if (label.textContent !== data.label) label.textContent = data.label;
  button.title = data.help ?? "";
  button.onclick = async () => {
    button.disabled = failure.hidden = true;
    try {
      await save(`download/${data.token}`, data.name);
    } catch (error) {
      Object.assign(failure, { textContent: error.message, hidden: false });
    } finally {
      button.disabled = false;
    }
  };
}

async function save(address, name) {
  const reply = await fetch(address, { method: "POST" }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

"""`babelscope map`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import BabelscopeError
from ..files import atomic_path
from ..model.names import DEFAULT_MODEL
from . import options
from .console import say, showing_progress


def language_map(
    corpus: Annotated[str, Option(help=options.CORPUS_HELP)] = "starter",
    languages: Annotated[
        str | None, Option(help="Such as en,fr,ru. Default: the article's six.")
    ] = None,
    model: options.Model = DEFAULT_MODEL,
    samples: Annotated[int | None, Option(min=1, help="For each language. Default: 80.")] = None,
    pooling: Annotated[str, Option(help="mean, bos or pooler.")] = "mean",
    layer: Annotated[int | None, Option(help="0 is the embedding output. Default: 1.")] = None,
    dimensions: Annotated[int, Option(min=2, max=3, help="2 or 3.")] = 2,
    perplexity: Annotated[
        float | None, Option(min=1, help="About how many neighbours t-SNE keeps. Default: 30.")
    ] = None,
    max_tokens: options.MaxTokens = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Map sentences with PCA and t-SNE: coordinates, or a chart if --output ends in .html."""
    from ..charts.language_map import map_figure
    from ..data.export import check_output, write_table
    from ..data.languages import language_code
    from ..data.readers import open_corpus
    from ..experiments.language_map import MapPlan, draw_map

    page = output if output and output.suffix.lower() == ".html" else None
    check_output(page.with_suffix(".csv") if page else output)
    source = open_corpus(corpus)
    plan = options.overridden(
        MapPlan(corpus=source, languages=source.usual_languages()),
        languages=tuple(dict.fromkeys(map(language_code, options.words(languages)))),
        model=model,
        samples=samples,
        pooling=pooling,
        layer=layer,
        dimensions=dimensions,
        perplexity=perplexity,
        max_tokens=max_tokens,
        seed=seed,
        device=device,
    )
    say(source.notice)
    with showing_progress() as progress:
        drawn = draw_map(plan, progress)
    say(*drawn.notes)
    if page:
        figure = map_figure(drawn, height=720).update_layout(template="plotly_white")
        _write_page(figure.to_html(include_plotlyjs=True, config={"displaylogo": False}), page)
    else:
        write_table(drawn.points, output)


def _write_page(html: str, path: Path) -> None:
    try:
        with atomic_path(path) as scratch:
            scratch.write_text(html, encoding="utf-8")
    except OSError as error:
        raise BabelscopeError(
            f"Cannot write {path} ({error.strerror}). Choose another place with --output."
        ) from error

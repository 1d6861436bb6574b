"""Model-written sentences for the Compare page. The first of each set is compared with the rest."""

COMPARISONS = {
    "Translations": (
        "I missed the last train, so I had to walk home.",
        "J'ai raté le dernier train, alors j'ai dû rentrer à pied.",
        "終電を逃したので、家まで歩くしかなかった。",
        "My grandmother grows tomatoes on her balcony.",
    ),
    "False friends": (
        "She was embarrassed at the party.",
        "Le dio vergüenza en la fiesta.",
        "Estaba embarazada en la fiesta.",
        "El autobús sale a las ocho.",
    ),
    "Negation": (
        "I really enjoyed the concert last night.",
        "I really didn't enjoy the concert last night.",
        "Das Konzert gestern Abend hat mir sehr gefallen.",
        "Das Konzert gestern Abend hat mir gar nicht gefallen.",
    ),
    "Same language, other meaning": (
        "Can you water my plants while I'm away?",
        "هل يمكنك أن تسقي نباتاتي أثناء غيابي؟",
        "Сможешь поливать мои цветы, пока меня не будет?",
        "Can you lend me your charger for an hour?",
    ),
}

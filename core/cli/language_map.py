"""`babelscope map`."""

from typing import Annotated

from typer import Option

from ..errors import BabelscopeError
from ..model.names import EXPLORING_MODEL
from . import options
from .console import say, showing_progress


def language_map(
    corpus: Annotated[
        list[str] | None,
        Option(help=f"{options.CORPUS_HELP} Several are pooled. Default: starter."),
    ] = None,
    columns: options.Columns = None,
    languages: Annotated[
        str | None, Option(help="Such as en,fr,ru. Default: the article's six, or your file's.")
    ] = None,
    model: options.Model = EXPLORING_MODEL,
    samples: Annotated[int | None, Option(min=1, help="For each language. Default: 80.")] = None,
    parallel: Annotated[
        bool,
        Option(
            "--same-sentences/--different-sentences",
            help="In every language. The article draws different ones.",
        ),
    ] = True,
    pooling: Annotated[str, Option(help="mean, bos or pooler.")] = "mean",
    layer: Annotated[int | None, Option(help="0 is the embedding output. Default: 1.")] = None,
    remove_language: Annotated[
        bool, Option("--remove-language", help="Subtract each language's mean.")
    ] = False,
    method: Annotated[
        str, Option(help="tsne, pca, or umap, whose first run compiles for up to 4 minutes.")
    ] = "tsne",
    dimensions: Annotated[int, Option(min=2, max=3, help="2 or 3.")] = 2,
    perplexity: Annotated[
        float | None, Option(min=1, help="About how many neighbours t-SNE keeps. Default: 30.")
    ] = None,
    colour: Annotated[
        str, Option(help="language, family, script, corpus, topic or toxicity. Adds a column.")
    ] = "language",
    join: Annotated[
        bool, Option("--join", help="Join translations: lines, or a translation_id column.")
    ] = False,
    add: Annotated[
        list[str] | None, Option(help="A sentence to drop onto the map. May be repeated.")
    ] = None,
    play: Annotated[bool, Option("--play", help="An aligned map for every layer.")] = False,
    by_layer: Annotated[
        bool, Option("--by-layer", help="No map, but language separation beside retrieval.")
    ] = False,
    max_tokens: options.MaxTokens = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    output: options.Output = None,
) -> None:
    """Map sentences: coordinates, or a page that opens offline if --output ends in .html."""
    from ..corpora.own_files import open_corpus
    from ..languages import UNDETERMINED, language_code
    from ..maps.drawing import checked_colouring
    from ..maps.sampling import MapPlan, usual_languages, with_languages
    from ..tables import check_output, check_writable, write_file, write_table
    from . import map_outcomes

    if play + by_layer + bool(add) > 1:
        raise BabelscopeError("--play, --by-layer and --add do not go together. Give one of them.")
    checked_colouring(colour)
    page = output if output and output.suffix.lower() == ".html" else None
    if page:
        check_writable(page)
    else:
        check_output(output)
    names, roles = options.names_or_paths(corpus) or ("starter",), options.column_roles(columns)
    codes = [w if w == UNDETERMINED else language_code(w) for w in options.words(languages)]
    with showing_progress() as progress:
        corpora = [with_languages(open_corpus(name, roles), progress) for name in names]
        plan = options.overridden(
            MapPlan(corpus=corpora[0], languages=usual_languages(corpora)),
            pooled_with=tuple(corpora[1:]),
            languages=tuple(dict.fromkeys(codes)),
            model=model,
            samples=samples,
            parallel=parallel,
            pooling=pooling,
            layer=layer,
            remove_language=remove_language,
            method=method.lower().replace("-", ""),
            dimensions=dimensions,
            perplexity=perplexity,
            max_tokens=max_tokens,
            seed=seed,
            device=device,
        )
        say(*(each.notice for each in plan.corpora))
        if by_layer:
            outcome = map_outcomes.by_layer(plan, progress)
        elif play:
            outcome = map_outcomes.film(plan, colour, join, progress)
        else:
            outcome = map_outcomes.still(plan, colour, join, add or [], progress)
    say(outcome.headline.replace("**", ""), *outcome.notes)
    if page:
        write_file(outcome.page().encode(), page)
    else:
        write_table(outcome.table, output)

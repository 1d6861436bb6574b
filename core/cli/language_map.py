"""`babelscope map`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import BabelscopeError
from ..model.names import EXPLORING_MODEL
from ..progress import Progress
from . import options
from .console import say, showing_progress

if TYPE_CHECKING:
    import pandas as pd

    from ..maps import MapPlan


@dataclass(frozen=True)
class _Outcome:
    table: "pd.DataFrame"
    page: Callable[[], str]
    headline: str
    notes: Sequence[str]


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
    samples: Annotated[
        int | None,
        Option(min=1, help="For each language. Default: 80, or up to 2,000 in all of your file."),
    ] = None,
    parallel: Annotated[
        bool,
        Option(
            "--same-sentences/--different-sentences",
            help="In every language. The article draws different ones.",
        ),
    ] = True,
    pooling: Annotated[str, Option(help="mean, bos, pooler or native.")] = "mean",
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
    from ..maps import MapPlan, usual_languages, usual_samples, with_languages
    from ..maps.drawing import checked_colouring
    from ..tables import check_output, check_writable, write_file, write_table

    if play + by_layer + bool(add) > 1:
        raise BabelscopeError("--play, --by-layer and --add do not go together. Give one of them.")
    checked_colouring(colour)
    page = output if output and output.suffix.lower() == ".html" else None
    if page:
        check_writable(page)
    else:
        check_output(output, apart_from=options.names_or_paths(corpus))
    names, roles = options.names_or_paths(corpus) or ("starter",), options.column_roles(columns)
    codes = [w if w == UNDETERMINED else language_code(w) for w in options.words(languages)]
    with showing_progress() as progress:
        corpora = [with_languages(open_corpus(name, roles), progress) for name in names]
        chosen = tuple(dict.fromkeys(codes)) or usual_languages(corpora)
        plan = options.overridden(
            MapPlan(corpus=corpora[0], languages=chosen, samples=usual_samples(corpora, chosen)),
            pooled_with=tuple(corpora[1:]),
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
            outcome = _by_layer(plan, progress)
        elif play:
            outcome = _film(plan, colour, join, progress)
        else:
            outcome = _still(plan, colour, join, add or [], progress)
    say(outcome.headline.replace("**", ""), *outcome.notes)
    if page:
        write_file(outcome.page().encode(), page)
    else:
        write_table(outcome.table, output)


def _still(
    plan: "MapPlan", colour: str, join: bool, add: list[str], progress: Progress
) -> _Outcome:
    from .. import maps

    drawn = maps.draw_map(replace(plan, every_layer=False), progress)
    colouring = maps.colour_by(colour, drawn.sentences, plan, progress)
    dropped = maps.drop_in(drawn, dict.fromkeys(add), progress)
    notes = [*drawn.notes, *colouring.notes, *(note for each in dropped for note in each.notes)]
    return _Outcome(
        maps.with_typed(maps.with_details(drawn, colouring, join=join), dropped),
        lambda: maps.map_page(
            drawn,
            maps.map_figure(drawn, colouring=colouring, join=join, dropped=dropped),
            colouring,
        ),
        maps.map_headline(drawn, colouring),
        [maps.trust_line(drawn), *notes],
    )


def _film(plan: "MapPlan", colour: str, join: bool, progress: Progress) -> _Outcome:
    from .. import maps

    played = maps.play_layers(plan, progress)
    colouring = maps.colour_by(colour, played.sentences, plan, progress)
    headline, notes = maps.film_headline(played), [*played.notes, *colouring.notes]
    return _Outcome(
        maps.with_details(played, colouring, join=join),
        lambda: maps.offline_page(
            maps.film_figure(played, colouring=colouring, join=join), headline, plan, notes
        ),
        headline,
        notes,
    )


def _by_layer(plan: "MapPlan", progress: Progress) -> _Outcome:
    from .. import maps

    curves = maps.trade_off(plan, progress)
    headline = maps.trade_off_headline(curves)
    return _Outcome(
        curves.table,
        lambda: maps.offline_page(maps.trade_off_figure(curves), headline, plan, curves.notes),
        headline,
        curves.notes,
    )

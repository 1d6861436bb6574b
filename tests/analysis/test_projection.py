import numpy as np
import pytest

from core.analysis.projection import language_separation, project

LANGUAGES = np.repeat(["en", "fr", "ru"], 30).tolist()


def islands():
    generator = np.random.default_rng(0)
    centres = np.repeat(generator.normal(size=(3, 80)), 30, axis=0)
    return np.float32(centres + 0.7 * generator.normal(size=centres.shape))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_neighbours_on_the_map_share_a_language(dimensions):
    drawn = project(islands(), dimensions=dimensions, perplexity=10)
    assert (drawn.coordinates.shape, drawn.notes) == ((90, dimensions), ())
    separation = language_separation(drawn.coordinates, LANGUAGES)
    assert separation.observed > 0.95
    assert separation.chance == pytest.approx(29 / 89)


def test_a_seed_gives_the_same_picture():
    np.testing.assert_array_equal(project(islands()).coordinates, project(islands()).coordinates)


@pytest.mark.parametrize(
    ("count", "note"), [(2, "PCA alone"), (4, "lowered to 1 "), (5, "lowered to 1.33")]
)
def test_a_few_sentences_adapt_and_say_so(count, note):
    drawn = project(islands()[:count], dimensions=3)
    assert len(np.unique(drawn.coordinates, axis=0)) == count
    assert np.isfinite(drawn.coordinates).all()
    assert note in drawn.notes[0]


def test_equal_vectors_share_one_position():
    drawn = project(islands()[[0] * 100 + list(range(1, 20))])
    assert len(np.unique(drawn.coordinates[:100], axis=0)) == 1
    assert "99 sentences repeat" in drawn.notes[0]


def test_one_vector_for_all_is_explained_and_scores_chance():
    drawn = project(islands()[[0] * 90])
    assert not drawn.coordinates.any()
    assert "same vector" in drawn.notes[0]
    separation = language_separation(drawn.coordinates, LANGUAGES)
    assert separation.observed == separation.chance


def test_progress_can_stop_the_work():
    def stop_early(stage, done, total):
        if done:
            raise KeyboardInterrupt(done / total)

    with pytest.raises(KeyboardInterrupt) as stopped:
        project(islands(), progress=stop_early)
    assert stopped.value.args[0] < 0.1

import pytest

from tests.review.queues import DAY, Exclamations, opened


@pytest.fixture
def review():
    review = opened(DAY, text_column="said", labelled=True)
    list(review.score(Exclamations()))
    return review

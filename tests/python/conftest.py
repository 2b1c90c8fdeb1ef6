import pytest
from support import generate

import shapedex


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Twelve classes of eight. No test may change them."""
    return generate(tmp_path_factory.mktemp("collection") / "models", 96)


@pytest.fixture(scope="session")
def index(models):
    return shapedex.Index.build(models, models.parent / "models.idx")


@pytest.fixture(scope="session")
def others(tmp_path_factory):
    folder = generate(tmp_path_factory.mktemp("others") / "others", 13, seed=2)
    return shapedex.Index.build(folder, folder.parent / "others.idx")

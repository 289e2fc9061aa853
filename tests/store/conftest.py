import pytest

from facedown_store import open_store


@pytest.fixture
async def opened():
    """Opens stores, and closes them after the test."""
    stores = []

    async def open_one(url, **options):
        stores.append(store := await open_store(url, **options))
        return store

    yield open_one
    for store in stores:
        await store.close()


@pytest.fixture
async def store(database_url, opened):
    return await opened(database_url)

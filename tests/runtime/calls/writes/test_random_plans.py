from tests.support.random_plans import try_plans


async def test_the_api_is_as_the_effects_say_and_undo_brings_back_the_start(board):
    counts = await try_plans(board, range(60))

    assert all(counts[kind] for kind in ("refused", "failed", "unsent", "asked again", "undo completed"))

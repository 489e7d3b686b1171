from hypothesis import given
from hypothesis import strategies as st

from benchmarks.prefixes import Counts, Sent, count


@given(st.lists(st.lists(st.integers(0, 2))))
def test_distinct_tokens_are_the_nodes_of_the_trie(prompts):
    nodes = {tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))}
    assert count([Sent(prompt, 0) for prompt in prompts]).distinct == len(nodes)


def test_rounding_does_not_excuse_a_whole_block_that_missed():
    first, second = [0] * 300, [0] * 300 + [1] * 10
    counts = count([Sent(first, 0), Sent(second, 128)])
    assert counts == Counts(prompt=610, missed=482, distinct=310, rounding=44)

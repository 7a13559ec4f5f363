"""Orders controllers, and tells which leads are beyond chance."""

from collections.abc import Mapping
from itertools import combinations, compress, product

from minesweep_cli.stats.paired import PairedTest, holm

# For each win rate that a controller had on some layout: those layouts, as the set bits of an integer.
LayoutsByWinRate = Mapping[float, int]
Pairings = dict[int, dict[int, PairedTest]]  # by the first controller's number, then the second's


def pair_all(controllers: Mapping[int, LayoutsByWinRate]) -> Pairings:
    pairings: Pairings = {number: {} for number in controllers}
    for (first, ours), (second, theirs) in combinations(controllers.items(), 2):
        pairings[first][second], pairings[second][first] = paired, mirrored = PairedTest(), PairedTest()
        for (our_rate, our_layouts), (their_rate, their_layouts) in product(ours.items(), theirs.items()):
            shared = (our_layouts & their_layouts).bit_count()
            paired.add(their_rate - our_rate, shared)
            mirrored.add(our_rate - their_rate, shared)
    return pairings


def real_leads(pairings: Pairings) -> set[tuple[int, int]]:
    """Each (winner, loser) whose lead holds when all pairs are tested at once."""
    pairs = [(first, second) for first in pairings for second in pairings[first] if first < second]
    holding = compress(pairs, holm([pairings[first][second].p_value for first, second in pairs]))
    return {(second, first) if pairings[first][second].difference > 0 else (first, second) for first, second in holding}

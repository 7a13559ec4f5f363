"""The randomness behind every seeded board. It is released: it must never change."""

import struct
from hashlib import shake_128


def random_order(key: str, size: int, wanted: int) -> tuple[int, ...]:
    """The first cells of a Fisher–Yates shuffle.

    SHAKE gives the same stream on every Python and platform, and one board tells nothing of the next.
    """
    wanted = min(wanted, size)
    draws = struct.unpack(f"<{wanted}Q", shake_128(key.encode()).digest(8 * wanted))
    swapped: dict[int, int] = {}
    order = []
    for place, draw in enumerate(draws):
        pick = place + draw % (size - place)
        order.append(swapped.get(pick, pick))
        swapped[pick] = swapped.get(place, place)
    return tuple(order)

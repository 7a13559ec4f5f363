"""`champion:effort=high` against the best published win rates. It takes about half an hour on two cores."""

from functools import partial

import champion

measure = partial(champion.measure, is_high=True)

"""Works out where the ids lie in Canvas's file names, which have the form NAME[_LATE]_USERID_FILEID_ORIGINAL.

A name can have several readings, because a group's NAME may end in a number and an ORIGINAL may begin with one. Both
team_1_501_9001_bot.py and ann_501_9001_2026_bot.py have three numbers in a row, and in both the USERID is 501. The
other names of the download usually show which reading is right.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_(?P<user>(?!LATE_)[A-Za-z0-9]+))_"
    r"(?:(?P<file>[0-9]{1,20})_(?P<original>.+)|(?P<typed>(?:text|link)\.html))"
)
# This matches all that follows NAME. Typed text and links have no FILEID. No id begins with a zero.
_AFTER_THE_NAME = re.compile(
    r"(?P<late>_LATE)?_(?P<user>[1-9][0-9]{0,19})_"
    r"(?:(?P<file>[1-9][0-9]{0,19})_(?P<original>.+)|(?P<typed>(?:text|link)\.html))"
)
_YEAR = r"20[0-4]\d"
_COMPACT_DATE = rf"{_YEAR}[01]\d[0-3]\d"
# These are the dates that could be mistaken for ids: 2026_11_30, 30_11_2026 and 20261130_2359.
_DATE = re.compile(
    rf"(?<=_)({_YEAR}(_[0-3]?\d){{2}}(_[0-5]?\d)*|([0-3]?\d_){{2}}{_YEAR}|{_COMPACT_DATE}_\d{{4}}(\d\d)?)(?!\d)"
)
# A number below this one is far more often a group's number or a version than an id.
_LEAST_USUAL_ID = 100
# More people than this hardly ever share a name in one class.
_MAX_NAMESAKES = 2
# No real name is longer than this, and a far longer one would take long to read in every way.
_MAX_NAME_LENGTH = 1000


class Reading(NamedTuple):
    """One way to split a file's name into Canvas's fields."""

    site: str
    name: str
    late: bool
    user_id: str
    # A later upload has a higher id. Typed text and links have 0.
    file_id: int
    original: str


def likely_readings(names: Sequence[str]) -> dict[str, list[Reading]]:
    """Return the likely readings of each name that could be Canvas's. A name that stays unclear has several."""
    readings = {name: found for name in names if (found := _possible_readings(name))}
    # The names that the first round settles are evidence in the second.
    for _ in range(2):
        evidence = _Evidence(list(readings.values()))
        readings = {name: evidence.narrowed(found) for name, found in readings.items()}
    return readings


def _possible_readings(name: str) -> list[Reading]:
    """Return every reading of one name, going by that name alone."""
    if len(name) > _MAX_NAME_LENGTH:
        return []
    if found := _ANONYMOUS.fullmatch(name):
        return [_reading("canvas_anonymous", found["name"], found)]
    dates = [range(*date.span()) for date in _DATE.finditer(name)]
    readings = []
    for end_of_name in range(1, len(name)):
        found = _AFTER_THE_NAME.fullmatch(name, end_of_name)
        if not found or name[:end_of_name].endswith("_LATE"):
            continue
        is_in_a_date = any(found.start("user") in date for date in dates)
        reading = _reading("canvas", name[:end_of_name], found)
        # A site with thousands of users has more than a few files, so kim_12345678_2_bot.zip is not from Canvas.
        is_a_version = 0 < reading.file_id < _LEAST_USUAL_ID and len(reading.user_id) > 3
        if not is_in_a_date and not is_a_version:
            readings.append(reading)
    return readings


def _reading(site: str, name: str, found: re.Match[str]) -> Reading:
    original = found["original"] or found["typed"]
    return Reading(site, name, bool(found["late"]), found["user"], int(found["file"] or 0), original)


class _Evidence:
    """Holds what all the names of a download say about its ids, and tests single readings against that."""

    def __init__(self, readings_of_each_name: Sequence[Sequence[Reading]]) -> None:
        settled = [first for first, *others in readings_of_each_name if not others and first.site == "canvas"]
        self._people = {(reading.name, reading.user_id) for reading in settled}
        self._file_ids = _range_around([reading.file_id for reading in settled if reading.file_id])
        self._user_ids = _range_around([int(reading.user_id) for reading in settled])
        every = [reading for readings in readings_of_each_name for reading in readings]
        self._files_per_file_id = Counter(reading.file_id for reading in every)
        possible_people = {(reading.name, reading.user_id) for reading in every}
        self._ids_per_name = Counter(name for name, _ in possible_people)
        self._names_per_id = Counter(user_id for _, user_id in possible_people)

    def narrowed(self, readings: list[Reading]) -> list[Reading]:
        """Return the likeliest of one name's readings.

        The tests go from the strongest to the weakest. A test that every remaining reading fails is skipped.
        """
        tests: list[Callable[[Reading], bool]] = [
            self._has_its_own_file_id,
            self._is_a_known_person,
            self._has_ids_like_the_others,
            self._has_a_file_id_like_the_others,
            self._has_its_own_user_id,
            self._has_few_namesakes,
            _has_usual_ids,
        ]
        for test in tests:
            if len(readings) == 1:
                break
            readings = list(filter(test, readings)) or readings
        return readings

    def _has_its_own_file_id(self, reading: Reading) -> bool:
        return not reading.file_id or self._files_per_file_id[reading.file_id] == 1

    def _is_a_known_person(self, reading: Reading) -> bool:
        return (reading.name, reading.user_id) in self._people

    def _has_ids_like_the_others(self, reading: Reading) -> bool:
        return int(reading.user_id) in self._user_ids and (not reading.file_id or reading.file_id in self._file_ids)

    def _has_a_file_id_like_the_others(self, reading: Reading) -> bool:
        return reading.file_id in self._file_ids

    def _has_its_own_user_id(self, reading: Reading) -> bool:
        return self._names_per_id[reading.user_id] == 1

    def _has_few_namesakes(self, reading: Reading) -> bool:
        return self._ids_per_name[reading.name] <= _MAX_NAMESAKES


def _range_around(ids: Sequence[int]) -> range:
    """Return the numbers from half the lowest of these ids to twice the highest."""
    if not ids:
        return range(0)
    return range(min(ids) // 2, max(ids) * 2 + 1)


def _has_usual_ids(reading: Reading) -> bool:
    """Tell whether a reading's ids look like those of a real site, which has many users and even more files."""
    user_id = int(reading.user_id)
    if not reading.file_id:
        return user_id >= _LEAST_USUAL_ID
    is_a_date = re.fullmatch(f"{_YEAR}|{_COMPACT_DATE}", str(reading.file_id))
    return _LEAST_USUAL_ID <= user_id < reading.file_id and not is_a_date

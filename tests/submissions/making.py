"""Makes downloads, and collects them, for the tests of `minesweep collect`."""

import io
import tarfile
import zipfile

from helpers import BEST_ISOLATION, by_name, written_suite

from minesweep_cli.results.stored_controller import Person
from minesweep_cli.submissions import collecting
from minesweep_cli.submissions.record import person_in

BOT = "minesweeper_controller.py"
ONE_ROW = ["...*", "....*"]
SKELETON = """
class MyAI(AI):
    def getAction(self, number: int) -> 'Action':
        # UNCOVER here
        return Action(AI.Action.LEAVE)
"""
AGENT = """
from AI import AI
from Action import Action
class MyAI(AI):
    x = 0
    def getAction(self, number):
        self.x += 1
        return Action(AI.Action.UNCOVER, self.x, 0)
"""


def zipped(files, date=None):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, date) if date else name, content)
    return data.getvalue()


def collect(shell, files, *options, status=0):
    (shell.folder / "all.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
    report = shell.json("collect", "all.zip", "--into", "class", *options, status=status)
    return {row["name"]: row for row in report["submissions"]}


def wins(shell, *options):
    report = shell.json("tournament", "class", "--layouts", written_suite(shell, ONE_ROW), *BEST_ISOLATION, *options)
    return {name: None if row["error"] else row["wins"] for name, row in by_name(report).items()}


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def tarred(files, mode="w:gz"):
    """Return a tar of these files. A TarInfo in place of a name is added as it is."""
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            encoded = content.encode() if isinstance(content, str) else content
            member.size = len(encoded)
            archive.addfile(member, io.BytesIO(encoded))
    return data.getvalue()


class Course:
    """Collects downloads into one folder. It calls the function behind the command, which is far quicker."""

    def __init__(self, folder):
        self.folder = folder
        self.into = folder / "class"
        self.notices = []

    def zip(self, name, files):
        (self.folder / name).write_bytes(files if isinstance(files, bytes) else zipped(files))
        return self.folder / name

    def unpacked(self, name, files):
        zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(self.folder / name)
        return self.folder / name

    def collect(self, *downloads):
        """Return each person's row by their name. A download is a path, or the files or the bytes of a zip."""
        paths = [
            self.zip(f"{number}.zip", download) if isinstance(download, dict | bytes) else download
            for number, download in enumerate(downloads)
        ]
        return {row.name: row for row in collecting.collect(paths, self.into, None, self.notices.append)}

    def ids(self, *downloads):
        return {name: row.id for name, row in self.collect(*downloads).items()}

    def playing(self, row):
        """Return the source of the bot that plays for a person."""
        assert not row.problem
        return (self.into / row.name / row.file).read_text()

    def folders(self):
        return sorted(path.name for path in self.into.iterdir())


def site_id_and_lateness(folder):
    person = person_in(folder)
    return Person(person.site, person.id, person.late)

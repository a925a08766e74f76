"""The reports that `check` and `bench` write, as commands or as functions."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from saltpan.checks.grading import Grades
from saltpan.cli.files import reserving, write_file
from saltpan.report import documents, junit, pages, sarif
from saltpan.runner.bench_run import Benched
from saltpan.runner.check_run import Checked


@dataclass(frozen=True)
class ReportFiles:
    json: Path | None = None
    html: Path | None = None
    junit: Path | None = None
    sarif: Path | None = None

    def reserved(self) -> AbstractContextManager[None]:
        order = ("json", "junit", "html", "sarif")
        return reserving({f"--{name}": getattr(self, name) for name in order})

    def write_check(self, checked: Checked) -> None:
        verdict = checked.verdict
        if self.json:
            write_file(self.json, documents.of_check(verdict))
        if self.junit:
            write_file(self.junit, junit.of_check(verdict))
        if self.html:
            write_file(self.html, pages.of_check(checked.subject, verdict, checked.measured))
        if self.sarif:
            write_file(self.sarif, sarif.of_check(verdict))

    def write_grades(self, grades: Grades, responses: Path) -> None:
        if self.json:
            write_file(self.json, documents.of_grades(grades))
        if self.junit:
            write_file(self.junit, junit.of_grades(grades))
        if self.html:
            write_file(self.html, pages.of_grades(f"the answers in {responses}", grades))
        if self.sarif:
            write_file(self.sarif, sarif.of_grades(grades, responses))

    def write_bench(self, benched: Benched) -> None:
        if self.json:
            write_file(self.json, documents.of_bench(benched))
        if self.html:
            write_file(self.html, pages.of_bench(benched))

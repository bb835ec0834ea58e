"""Uses the library as other projects do, from outside the checkout.

Usage: package_test.py CLASS CMAKE BUILD_FOLDER KOKKOS_DIR [OPTION OF CMAKE]...
"""

import itertools
import json
import math
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CMAKE, BUILD, KOKKOS_DIR, *CMAKE_OPTIONS = sys.argv[2:]


def centre_temperature() -> float:
    """The example's answer, from the sine modes of its grid, each of which decays by itself."""
    sizes, centre, r, steps, top = (32, 24, 20), (16, 12, 10), 2.5, 20, 100

    def modes(axis: int, heated: range) -> list[tuple[float, float]]:
        """Each mode's eigenvalue, and its share at the centre of a unit source on `heated`."""
        n = sizes[axis] + 1
        found = []
        for angle in (math.pi * m / n for m in range(1, n)):
            source = 2 / n * sum(math.sin(angle * (cell + 1)) for cell in heated)
            found.append((2 - 2 * math.cos(angle), source * math.sin(angle * (centre[axis] + 1))))
        return found

    total = 0.0
    for mode in itertools.product(
        modes(0, range(32)), modes(1, range(24)), modes(2, range(19, 20))
    ):
        eigenvalue = sum(value for value, _ in mode)
        steady = top * math.prod(share for _, share in mode) / eigenvalue
        total += steady * (1 - (1 + r * eigenvalue) ** -steps)
    return total


class Outside(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="stencilcg-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def configure(self, example: Path, *options: str) -> dict[Path, dict[str, str]]:
        """Returns how each source will be compiled, once sure that no flag of ours has leaked."""
        options += (*CMAKE_OPTIONS, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.call(CMAKE, "-S", example, "-B", "build", *options)
        entries = json.loads((self.folder / "build/compile_commands.json").read_text())
        by_source = {Path(entry["file"]): entry for entry in entries}
        command = by_source[example / "heat.cpp"]["command"]
        self.assertNotRegex(command, "-Wshadow|-march=native|-ffp-contract|relaxed-constexpr")
        self.assertNotRegex(command, rf"(-I| ){re.escape(str(ROOT))}/")
        return by_source


class Installed(Outside):
    def test_a_package_holds_the_program_the_decks_and_the_library(self) -> None:
        cpack = Path(CMAKE).with_name("cpack")
        self.call(cpack, "--config", Path(BUILD, "CPackConfig.cmake"), "-B", self.folder)
        (archive,) = self.folder.glob("stencilcg-*.tar.gz")
        shutil.unpack_archive(archive, self.folder / "a prefix")
        (prefix,) = (self.folder / "a prefix").iterdir()

        deck = prefix / "share/stencilcg/input/ramp.toml"
        self.call(prefix / "bin/stencilcg", "solve", deck, "--set", "output.report=ramp.json")
        report = json.loads((self.folder / "ramp.json").read_text())
        self.assertEqual((report["iterations"], report["validation"]["passed"]), (2, True))

        example = prefix / "share/doc/stencilcg/examples/heat"
        self.configure(example, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call(CMAKE, "--build", "build")
        printed = self.call(self.folder / "build/heat")
        self.assertAlmostEqual(float(printed.split()[-1]), centre_temperature(), delta=1e-4)

        bubbles = example.with_name("bubbles")
        options = f"-DCMAKE_PREFIX_PATH={prefix}", *CMAKE_OPTIONS
        self.call(CMAKE, "-S", bubbles, "-B", "bubbles", *options)
        self.call(CMAKE, "--build", "bubbles")
        steps = self.call(self.folder / "bubbles/bubbles", "24", "5").splitlines()
        self.assertEqual(len(steps), 5)
        # Without bubbles it would be 2000 / pi^2, and they conduct better.
        for step in steps:
            self.assertTrue(0.7 < float(step.split()[-1]) / (2000 / math.pi**2) < 1.05, step)


class Consumer(Outside):
    def test_every_documented_call_works_from_a_shared_object(self) -> None:
        prefix = self.folder / "prefix"
        self.call(CMAKE, "--install", BUILD, "--prefix", prefix)
        headers = [path for path in (prefix / "include").rglob("*") if path.is_file()]
        self.assertIn(len(headers), range(1, 21))

        source = shutil.copytree(ROOT / "tests/package/consumer", self.folder / "consumer")
        options = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DINSTALLED_HEADERS={prefix / 'include'}"
        self.call(CMAKE, "-S", source, "-B", "build", *options, *CMAKE_OPTIONS)
        self.call(CMAKE, "--build", "build")
        self.call(self.folder / "build/consumer")

        shape = list(itertools.product(range(16), range(16), range(20)))
        by_column = range(len(shape))
        by_layer = sorted(by_column, key=lambda number: shape[number][::-1])
        for name, numbers in (("numbers.npy", by_column), ("numbers.vti", by_layer)):
            values = struct.pack(f"<{len(shape)}d", *numbers)
            self.assertTrue(values in (self.folder / name).read_bytes(), name)


class Includes(Outside):
    def complaint(self, includes: dict[str, str]) -> str:
        """What the lint says of files that each include one header."""
        for name, header in includes.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(f'#include "{header}"\n')
        command = ROOT / "scripts/check-includes", self.folder
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode != 0, bool(done.stderr))
        return done.stderr

    def test_a_cycle_and_a_private_header_are_named(self) -> None:
        one_way = {
            "include/stencilcg/api.hpp": "stencilcg/api.hpp",
            "stencilcg/upper/a.hpp": "stencilcg/lower/b.hpp",
        }
        self.assertEqual(self.complaint(one_way), "")
        self.assertIn("upper", self.complaint({"stencilcg/lower/b.hpp": "stencilcg/upper/a.hpp"}))
        leak = {"include/stencilcg/api.hpp": "stencilcg/lower/b.hpp"}
        self.assertIn("b.hpp, which is not installed", self.complaint(leak))


class Subdirectory(Outside):
    def test_a_clone_adds_only_the_library(self) -> None:
        # A repository of the files as they are now, since the checkout may have changes or no git.
        origin = self.folder / "origin"
        for folder in ("cmake", "examples", "miniapp", "src", "tests"):
            shutil.copytree(ROOT / folder, origin / folder)
        shutil.copy(ROOT / "CMakeLists.txt", origin)
        git = ("git", "-c", "user.name=test", "-c", "user.email=test", "-c", "commit.gpgSign=false")
        for command in ("init", "add .", "commit --no-verify -m snapshot"):
            self.call(*git, "-C", origin, *command.split())
        self.call(*git, "clone", origin.as_uri(), "clone")

        clone = self.folder / "clone"
        example = origin / "examples/heat"
        unneeded = "CLI11 fmt GTest muparser nlohmann_json Python3 rapidcheck tomlplusplus"
        options = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in unneeded.split()]
        options += [f"-DSTENCILCG_CLONE={clone}", f"-DKokkos_DIR={KOKKOS_DIR}"]
        sources = self.configure(example, *options)
        heat = sources.pop(example / "heat.cpp")
        self.assertTrue(sources)
        self.assertEqual([path for path in sources if not path.is_relative_to(clone / "src")], [])
        # The rest of the suite has compiled the library, which takes minutes.
        self.call(CMAKE, "-E", "chdir", heat["directory"], *shlex.split(heat["command"]))


class Readme(unittest.TestCase):
    def test_its_snippet_is_part_of_the_example(self) -> None:
        (snippet,) = re.findall("```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
        self.assertIn("solver.solve", snippet)
        self.assertIn(textwrap.indent(snippet, "  "), (ROOT / "examples/heat/heat.cpp").read_text())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:2])

"""The HTML report, in headless Chromium.

Set KEEPSAKE_SCREENSHOTS to a folder to see each page as its test left it, and KEEPSAKE_ACTORS to the large save's size.
"""

import copy
import json
import os
from pathlib import Path

from browser import Browser
from running import FIXTURES, Json, ToolTest, main

CHEST = "e4df27ed-8e05-aa44-173d-fea287085cac"
ENEMY = "e4df27ed-9005-aa44-173d-fea287085f22"
AT_CHEST = {"x": 82, "y": 1.5, "z": 82.5}
PLOT = "//canvas"
HIT = "//*[@class='hit']"


def add_enemy(tree: Json, number: int, name: str = "enemy", **position: object) -> None:
    actors = tree["data"]["maps"][0]["actors"]
    actors.append(enemy := copy.deepcopy(actors[2]) | {"id": f"00000000-0000-0000-0000-{number:012}", "class": name})
    enemy["transform"]["position"].update(position)


class Report(ToolTest):
    page: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self) -> None:
        if folder := os.environ.get("KEEPSAKE_SCREENSHOTS"):
            self.page.screenshot(Path(folder, self.id() + ".png"))
        self.assertEqual(self.page.errors(), [])

    def show(self, file: Path, *options: str, code: int = 0) -> Browser:
        self.tool("report", file, "-o", "page.html", *options, code=code)
        self.page.open(self.folder / "page.html")
        return self.page

    def matches(self) -> str:
        self.page.wait_for("byId('matches').textContent !== 'Searching'")
        return self.page.text("matches")

    def search(self, text: str) -> str:
        self.page.type("//input[@id='search']", text)
        return self.matches()

    def spot(self, position: object) -> tuple[float, float]:
        """From the plot's middle."""
        x, y, width, height = self.page.value(
            f"[...onScreen({json.dumps(position)}), plot.view.width, plot.view.height]"
        )
        return x - width / 2, y - height / 2

    def is_ringed(self, position: object) -> bool:
        x, y = self.page.value(f"onScreen({json.dumps(position)})")
        return bool(self.page.value(f"plot.canvas.getContext('2d').getImageData({x + 10}, {y}, 1, 1).data[3] === 255"))

    def is_in_view(self, selector: str) -> bool:
        box = f"document.querySelector('{selector}').getBoundingClientRect()"
        return bool(self.page.value(f"{box}.top >= 0 && {box}.bottom <= innerHeight + 1"))

    def test_a_slot_and_its_sizes(self) -> None:
        page = self.show(FIXTURES / "packed" / "slot-zstd.sav")
        self.assertRegex(page.text("facts"), r"Name\s+Ada")
        page.wait_for("byId('thumbnail').naturalWidth === 16 && !byId('thumbnail').hidden")
        self.assertEqual(
            page.value("performance.getEntriesByType('resource').filter(e => !e.name.startsWith('blob:'))"), []
        )
        self.assertIn("All 4229 B (3307 B stored)", page.text("trail"))
        page.click("//*[@id='treemap']/button[starts-with(@title, 'maps')]")
        page.click("//*[@id='treemap']/button[@title='Crypt: 1,378 bytes, 883 stored']")
        page.find("//*[@id='treemap']/button[@title='enemy: 84 bytes, 4 times']")
        page.find("//*[@id='treemap']/button[starts-with(@title, '@transforms: 281 bytes')]")
        adds_up = "(r) => r[3].length === 0 || (r[3].reduce((n, p) => n + p[1], 0) === r[1] && r[3].every(window.ok))"
        self.assertTrue(page.value(f"(window.ok = {adds_up})(summary.sizes)"))
        page.click("//*[@id='trail']/button[1]")
        page.click("//*[@id='tree']//summary[bdi='globals']")
        page.click("//*[@id='tree']//summary[bdi='hero']")
        page.find("//div[bdi='gold' and bdi='987']")

    def test_whatever_dump_prints_is_found(self) -> None:
        for fixture, path in [("slot.sav", f"**[{CHEST}]"), ("slot.sav", "globals"), ("types.sav", "")]:
            page = self.show(FIXTURES / fixture)
            lines = self.tool("dump", FIXTURES / fixture, path).stdout.splitlines()
            texts = [text for line in lines if " bytes: " not in line for text in (line, line.partition(" = ")[0])]
            finds = "(text, found = []) => (findAll(rootPlace, parseQuery(text), found), found.length > 0)"
            self.assertEqual(page.value(f"{json.dumps(texts)}.filter((text) => !({finds})(text))"), [])
        self.assertTrue(page.value("byId('actors').hidden"))
        self.assertEqual(self.search("18446744073709551615"), "1 found")
        self.assertEqual(self.search("unsigned_numbers.* > 18446744073709551614"), "1 found")
        page.click(HIT)
        self.assertIn("unsigned_numbers", page.text("inspector"))

    def test_comparisons_and_filters_lead_to_an_actor(self) -> None:
        page = self.show(FIXTURES / "slot.sav")
        self.assertEqual(self.search("82.0"), "1 found, in 1 actor")
        self.assertEqual(self.search("health < low"), "< needs a number")
        self.assertEqual(self.search("actors.*.health >= 0"), "7 found, in 7 actors")
        self.assertEqual(self.search('loot.*.name != "gold"'), "0 found")
        self.assertEqual(self.search("@state = spawned"), self.search("@STATE==Spawned"))
        self.search("health > -1")
        page.click("//*[@id='map']/option[.='Crypt']")
        self.assertEqual(self.matches(), "4 found, in 4 actors")
        page.click("//*[@id='class']/option[.='chest']")
        self.assertEqual(self.matches(), "0 found")
        self.assertEqual(self.search(""), "3 found")
        page.click("//*[@id='class']/option[.='All']")
        page.click("//*[@id='map']/option[.='All']")

        self.search(f"[{ENEMY}].health = 7")
        page.click("//*[@id='shown']/option[.='Crypt']")
        page.click(HIT)
        self.assertEqual(page.value("byId('shown').value"), "Village")
        self.assertTrue(self.is_ringed({"x": -56, "z": 69.25}))
        self.assertIn(f"maps[Village].actors[{ENEMY}]", page.text("inspector"))
        page.find("//*[@id='inspector']//*[contains(@class, 'wanted') and bdi='health']")

    def test_picking_dragging_and_zooming(self) -> None:
        page = self.show(self.edited("slot.sav", lambda tree: add_enemy(tree, 1, "enemy", **AT_CHEST)))
        start = self.spot(AT_CHEST)
        page.drag(PLOT, start, (start[0] - 60, start[1] + 40))
        self.assertNotIn("actors[", page.text("inspector"))
        moved = self.spot(AT_CHEST)
        self.assertEqual([round(moved[0] - start[0]), round(moved[1] - start[1])], [-60, 40])

        scale = page.value("plot.view.scale")
        page.scroll(PLOT, moved, -100)
        page.wait_for(f"plot.view.scale > {scale}")
        for after, before in zip(self.spot(AT_CHEST), moved, strict=True):
            self.assertAlmostEqual(after, before, delta=1)
        page.click("//*[@id='reset']")
        self.assertEqual(self.spot(AT_CHEST), start)

        self.assertFalse(self.is_ringed(AT_CHEST))
        page.drag(PLOT, start, start)
        self.assertEqual(self.matches(), "2 actors at this spot")
        self.assertTrue(self.is_ringed(AT_CHEST))
        page.click(HIT + "[2]")
        self.assertIn("000000000001]", page.text("inspector"))
        self.assertTrue(self.is_in_view("#inspector") and self.is_in_view("#plot"))

    def test_the_plot_says_what_it_leaves_out(self) -> None:
        def add_odd_ones(tree: Json) -> None:
            for number in range(1, 40):
                add_enemy(tree, number, f"kind {number}", x=number, z=-number)
            add_enemy(tree, 40, x=1e30)
            add_enemy(tree, 41, z="NaN")
            add_enemy(tree, 42, x="-Infinity")

        page = self.show(self.edited("slot.sav", add_odd_ones))
        expected = ["44 of 48 plotted, by @transform", "1 far outside", "2 not finite", "2 without a position"]
        self.assertEqual(page.text("plotted").splitlines(), expected)
        self.assertGreater(self.spot(AT_CHEST)[0] - self.spot({"x": 0, "z": 0})[0], 100)
        self.assertEqual(page.value("byId('legend').querySelectorAll('button').length"), 41)
        self.assertIn("41 classes", page.text("legend"))
        page.click("//button[.='1 far outside']")
        page.click(HIT)
        self.assertTrue(self.is_ringed({"x": 1e30, "z": 69.25}))
        page.click("//*[@id='reset']")
        page.click("//button[.='2 not finite']")
        page.click(HIT)
        self.assertIn("its position is not finite", page.text("inspector"))
        self.assertEqual(self.search("position.z = NaN"), "1 found, in 1 actor")
        guesses = "['possessions', 'placement', 'm_position'].map((name) => positionOf({[name]: [1, 2]})?.from)"
        self.assertEqual(page.value(guesses), [None, None, "m_position"])

    def test_damage_is_named_and_salvaged_values_are_doubtful(self) -> None:
        page = self.show(self.damaged("slot.sav", b"gold"), "--salvage", code=1)
        self.assertIn("maps[Crypt]: map/1/records", page.text("problems"))
        self.assertEqual(self.search("actors.*.health"), "7 found, in 7 actors")
        doubtful = "[...document.querySelectorAll('.hit:has(.doubtful)')].map((hit) => hit.title.slice(0, 11))"
        self.assertEqual(page.value(doubtful), ["maps[Crypt]"] * 4)

        data = bytearray((FIXTURES / "packed" / "slot-zstd.sav").read_bytes())
        data[data.rindex(b"\x28\xb5\x2f\xfd")] ^= 1  # the start of the last Zstandard frame
        (self.folder / "lost.sav").write_bytes(data)
        page = self.show(self.folder / "lost.sav", "--salvage", code=1)
        page.click("//*[@id='shown']/option[.='Crypt (damaged)']")
        self.assertIn("This map could not be read", page.text("plotted"))

    def test_every_problem_is_listed(self) -> None:
        file = self.large_slot(900)
        file.write_bytes(file.read_bytes().replace(b"\x01\x01\x04gold", b"\x07\x01\x04gold"))
        problems = len(self.tool("verify", file, code=1).stdout.splitlines())
        self.assertGreater(problems, 100)
        page = self.show(file, "--salvage", code=1)
        if problems > 200:
            page.click("//*[@id='problems']/button")
        self.assertEqual(page.value("byId('problems').querySelectorAll('li').length"), problems)

    def test_text_from_a_save_stays_text_and_in_its_place(self) -> None:
        markup = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>"
        hostile = markup + "\u202e\x1b" + "W" * 500

        def plant(tree: Json) -> None:
            tree["slot"]["display_name"] = tree["data"]["maps"][0]["names"][0] = hostile
            tree["data"]["maps"][0]["actors"][0]["class"] = tree["data"]["globals"]["hero"]["data"]["name"] = hostile
            tree["data"]["maps"][1]["names"] = ["__proto__"]
            tree["thumbnail"]["@bytes"] = b'<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran=1"/>'.hex()

        page = self.show(self.edited("slot.sav", plant, "<b>.sav"))
        page.click("//*[@id='treemap']/button[starts-with(@title, 'maps')]")
        page.click("//*[@id='treemap']/button[contains(@title, 'onerror')]")
        self.search("@class != enemy")
        page.click(HIT)
        for part in ["facts", "trail", "legend", "map", "class", "results", "inspector"]:
            self.assertIn(markup + "\\u202e\\u001b", page.text(part))
        self.assertNotRegex(page.value("document.querySelector('#panes').outerHTML"), "[\u202e\x1b]")
        self.assertEqual(page.text("title"), "<b>.sav")
        self.assertEqual(page.value("[window.ran, document.images.length, maps.length]"), [None, 1, 2])
        self.assertTrue(page.value("document.documentElement.scrollWidth <= innerWidth"))

    def test_a_large_save(self) -> None:
        actors = int(os.environ.get("KEEPSAKE_ACTORS", "6000"))
        page = self.show(self.large_slot(actors))
        self.assertIn(f"{actors // 2 - 2:,} of {actors // 2:,} plotted", page.text("plotted"))
        for branch in ["maps", "Crypt", "actors"]:
            page.click(f"//*[@id='tree']//summary[bdi='{branch}']")
        page.click("//*[@id='tree']//button[starts-with(., 'Show more')]")
        enemies = self.tool("dump", "slot.sav", "maps.*.actors.*.health").stdout.count("\n")
        self.assertEqual(self.search("health >= 0"), f"{enemies + 1:,} found, in {enemies:,} actors")
        page.click("//*[@id='results']/button[starts-with(., 'Show more')]")
        page.click(HIT + "[400]")
        self.assertTrue(self.is_ringed(page.value("plot.chosen.position")))
        self.assertLess(page.value("document.querySelectorAll('*').length"), 6000)


if __name__ == "__main__":
    main()

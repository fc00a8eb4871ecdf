import io
import random
import zipfile
from itertools import combinations

import pytest

from benchmarks.harness.copies import BOTS, DISGUISES, all_at_once
from bots.protocol.languages import LANGUAGES
from oracle_server.contests.similarity import comparing
from oracle_server.contests.similarity.comparing import Upload, compare
from tests.support.forms import Browser
from tests.support.hosting import STARTER, host, zipped
from tests.support.organising import organise

KNUTH, OTHER = BOTS["knuth 1.py"], BOTS["knuth 2.py"]


def report_on(*sources):
    """Each is a team's, as a file's name and its text."""
    return compare(
        Upload(n, n, name, text.encode(), None) for n, (name, text) in enumerate(sources)
    )


def flagged(*sources):
    pairs = report_on(*sources).pairs
    return {tuple(side.submission_id for side in pair.sides) for pair in pairs if pair.flagged}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_copy_is_flagged_however_it_is_disguised(disguise):
    for name, text in BOTS.items():
        copy = disguise(name, text, random.Random(1))
        assert copy != text
        assert flagged((name, text), (name, copy)) == {(0, 1)}, name


def test_no_two_bots_of_one_method_are_flagged():
    assert not any(flagged(*two) for two in combinations(BOTS.items(), 2))


def test_the_starters_and_what_most_teams_share_count_for_nothing():
    for language in LANGUAGES.values():
        assert report_on(*[(language.starter_file, language.starter)] * 2).pairs == []
    own = [text for name, text in BOTS.items() if name.endswith(".py") and text != KNUTH]
    with_the_handout = [("bot.py", KNUTH + text) for text in (*own, own[0])]
    assert flagged(*with_the_handout) == {(0, len(own))}


def test_a_source_that_takes_too_long_is_named_and_holds_up_no_other(monkeypatch):
    monkeypatch.setattr(comparing, "SECONDS_FOR_A_SOURCE", 0.1)
    long = "".join(f"a{n}=[b,c]\n" for n in range(18_000))
    report = report_on(("bot.py", KNUTH), ("bot.py", long), ("bot.py", KNUTH))
    assert (report.unread, [pair.similarity for pair in report.pairs]) == ([1], [1])


async def test_a_copy_of_an_earlier_source_is_found_and_shown_side_by_side(api):
    cup, browser = await host(api), Browser(api)
    assert (await cup.get("/similarity"))["pairs"] == []
    copy = all_at_once("bot.py", KNUTH, random.Random(1))
    await cup.hand_in("Ants", KNUTH + "# <script>")
    await cup.hand_in("Ants", STARTER)
    await cup.hand_in("Bees", zipped({"bot.py": "import brain", "brain.py": copy}), "bot.zip")
    await cup.hand_in("Moths", OTHER)

    first, *others = (await cup.get("/similarity"))["pairs"]
    assert (first["teams"], first["flagged"]) == (["Ants", "Bees"], True)
    assert not any(pair["flagged"] for pair in others)
    teams = await cup.teams()
    address = f"?teams={teams['Ants']['id']}-{teams['Bees']['id']}"
    assert address in (await browser.open(f"{cup.uri}/console/similarity")).html
    html = (await browser.open(f"{cup.uri}/console/similarity{address}")).html
    assert "<mark>    return black, common - black</mark>" in html
    assert "\n    print(*next_guess(" in html  # the starter's
    assert "\n# &lt;script&gt;" in html
    assert (await browser.open(f"{cup.uri}/console/similarity?teams=0")).status == 404
    await (await organise(api)).get("/similarity", expect=409)

    archive = zipfile.ZipFile(io.BytesIO(await (await cup.send("GET", "/sources.zip")).read()))
    last = {name[5:]: archive.read(name).decode() for name in archive.namelist() if "last/" in name}
    assert last == {
        f"Ants-{teams['Ants']['id']}/bot.py": STARTER,
        f"Bees-{teams['Bees']['id']}/bot.py": "import brain",
        f"Bees-{teams['Bees']['id']}/brain.py": copy,
        f"Moths-{teams['Moths']['id']}/bot.py": OTHER,
    }


async def test_a_student_who_brings_their_bot_to_a_group_is_not_flagged(api):
    course = await host(api, admission="roster")
    ada, bo, _ = await course.roster("Name,Student number\nAda Alpha,1\nBo Beta,2\nCy Gamma,3")
    await course.hand_in(ada["team_name"], KNUTH, team_token=ada["team_token"])
    await course.hand_in(bo["team_name"], KNUTH, team_token=bo["team_token"])
    [pair] = (await course.get("/similarity"))["pairs"]
    assert (pair["flagged"], pair["shares_a_member"]) == (True, False)
    await course.roster("Name,Student number,Group\nAda Alpha,1,X\nBo Beta,2,X\nCy Gamma,3,Y")
    await course.hand_in("", KNUTH + "# ours", team_name=None, team_token=ada["team_token"])
    pairs = (await course.get("/similarity"))["pairs"]
    marks = sorted((pair["flagged"], pair["shares_a_member"]) for pair in pairs)
    assert marks == [(False, True), (False, True), (True, False)]
    assert "shared member" in (await Browser(api).open(f"{course.uri}/console/similarity")).html

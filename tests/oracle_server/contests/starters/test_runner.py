import asyncio
import re
import shlex

import pytest

from bots.starters import starter
from contest import Board, score
from tests.oracle_server.factories.stand_ins import OldFactory
from tests.support.organising import organise
from tests.support.proxy import start_proxy
from tests.support.terminal import Terminal


@pytest.fixture
def terminal(tmp_path):
    (tmp_path / "work").mkdir()
    return Terminal(tmp_path / "work")


async def test_the_copied_command_practises_and_leaves_the_ranked_entry_unspent(api, terminal):
    boards = [
        {"base": 6, "length": 4, "games": 3},
        {"base": 12, "length": 1, "games": 1},
        {"base": 3, "length": 3, "games": 1, "oracle_type": "evil"},
        {"base": 2, "length": 9, "games": 1, "oracle_type": "evil", "max_guesses": 2},
    ]
    contest = await api.new_contest(boards=boards)
    status, output = await terminal.run(await terminal.command_on_page(api, contest))
    assert status == 0, output
    assert "Solved 5 of 6 games" in output
    board = await api.get(contest["leaderboard"])
    [row] = board["training"]
    assert (row["team_name"], row["practice"], row["solved"], row["lost"]) == ("MyTeam", True, 5, 1)
    assert not board["ranked"]
    assert not (await api.enter(contest, "MyTeam"))["training"]


async def test_on_a_roster_the_token_alone_says_which_team_it_is(api, terminal):
    cup = await organise(api, games=1, admission="roster")
    [ticket] = await cup.roster("Name,Student number\nZoë Alpha,007")
    command = await terminal.command_on_page(api, cup.contest)
    status, output = await terminal.run(command.replace(" TOKEN", f" {ticket['team_token']}"))
    assert status == 0, output
    [row] = (await cup.get("/leaderboard"))["training"]
    assert (row["team_name"], row["solved"]) == (ticket["team_name"], 1)


async def test_pasting_again_keeps_the_improved_bot(api, terminal):
    contest = await api.new_contest(games=1)
    command = await terminal.command_on_page(api, contest)
    await terminal.run(command)
    terminal.bot.write_text(re.sub(r"starter-\w\w", "improved", terminal.bot.read_text()))
    await terminal.run(command)
    rows = (await api.get(contest["leaderboard"]))["training"]
    assert sorted(row["software_version"][:7] for row in rows) == ["improve", "starter"]


async def test_a_refusal_is_one_sentence_and_any_name_gets_through(api, terminal):
    contest = await api.new_contest(games=1, admission="join_code", join_code="open-sesame")
    command = await terminal.command_on_page(api, contest)
    status, output = await terminal.run(command)
    refusal = await api.enter(contest, join_code="CODE", expect=403)
    assert (status, output.splitlines()[1:]) == (1, [refusal["message"]])
    name = """"Bé\\' $x *, }"""
    arguments = f"{shlex.quote(name)} --join-code open-sesame"
    status, output = await terminal.run(command.replace("MyTeam --join-code CODE", arguments))
    assert status == 0, output
    assert [row["team_name"] for row in (await api.get(contest["leaderboard"]))["training"]] == [
        name
    ]


async def test_a_ranked_run_that_broke_off_is_resumed(api, terminal):
    contest = await api.new_contest(base=3, length=6, games=2, oracle_type="evil")
    command = await terminal.command_on_page(api, contest)
    await terminal.run(command)
    sound = terminal.bot.read_text()
    line, fault = "    guess = [0] * length\n", "    assert len(history) < 3\n"
    unrehearsed = sound.replace("side_by_side = rehearse(", "side_by_side = (")
    terminal.bot.write_text(unrehearsed.replace(line, line + fault))
    assert (await terminal.run(f"{command} --ranked"))[0] != 0
    assert await api.database.fetchval("SELECT sum(attempts) FROM games WHERE NOT solved") == 6
    terminal.bot.write_text(sound)
    status, output = await terminal.run(f"{command} --ranked")
    assert status == 0, output
    board = await api.get(contest["leaderboard"])
    assert [row["solved"] for row in board["ranked"]] == [2]
    assert len(board["training"]) == 1
    assert "Nothing was played" not in output
    assert "Nothing was played" in (await terminal.run(f"{command} --ranked"))[1]


async def test_the_starter_plays_online_as_it_does_offline(api, terminal):
    contest = await api.new_contest(base=3, length=2, games=9, codes="all")
    await terminal.run(await terminal.command_on_page(api, contest) + " --ranked")
    board, guesses = Board(3, 2), 0
    for code in map(board.code_at, range(board.size)):
        history = []
        while not history or history[-1].full < 2:
            guess = starter.next_guess(3, 2, history)
            assert starter.score(list(code), guess) == score(code, guess)
            history.append(starter.Turn(guess, *score(code, guess)))
        guesses += len(history)
    [row] = (await api.get(contest["leaderboard"]))["ranked"]
    assert (row["solved"], row["guesses"]) == (9, guesses)


async def test_under_latest_a_changed_file_is_a_new_entry_and_a_teammate_can_join(api, terminal):
    contest = await api.new_contest(games=2, ranked_entry="latest")
    command = await terminal.command_on_page(api, contest)

    async def ranked_version(*arguments):
        status, output = await terminal.run(" ".join([command, "--ranked", *arguments]))
        assert status == 0, output
        assert "The next ranked entry is allowed now." in output
        [row] = (await api.get(contest["leaderboard"]))["ranked"]
        return row["software_version"]

    token = re.search(r"--team-token (\S+)", (await terminal.run(command))[1])[1]
    first = await ranked_version()
    assert await ranked_version() == first
    terminal.bot.write_text(terminal.bot.read_text() + "\n")
    assert await ranked_version() != first

    [kept] = terminal.folder.glob(".team-secrets/*.token")
    assert kept.stat().st_mode & 0o777 == 0o600
    assert kept.with_name(".gitignore").read_text() == "*\n"
    kept = kept.rename(terminal.folder / kept.name)  # where released starters saved it
    assert await ranked_version("--version 2") == "2"
    kept.unlink()  # as on another laptop
    status, output = await terminal.run(f"{command} --ranked")
    assert (status, "This team_name is claimed" in output) == (1, True)
    assert await ranked_version("--version 3 --team-token", token) == "3"
    assert await ranked_version("--version 4") == "4"


async def test_a_lying_or_silent_oracle_is_skipped_on_every_run(serve, aiohttp_server, terminal):
    api = await serve(factory_allow="127.0.0.1", factory_seconds=1)
    honest, liar, silent = [await OldFactory().start(aiohttp_server) for _ in range(3)]
    liar.verdict = lambda game, guess: (3, 1)
    silent.awake.clear()
    uris = [liar.uri, silent.uri, honest.uri]
    contest = await api.new_contest(oraclefactories=uris, games_per_orclefactory=2, games=None)
    command = await terminal.command_on_page(api, contest) + " --ranked"
    for _ in range(2):
        status, output = await terminal.run(command)
        assert (status, "Skipped 4 games" in output, "Solved 2 of 6" in output) == (
            0,
            True,
            True,
        ), output
    silent.awake.set()


async def test_a_loop_is_stopped(api, terminal):
    contest = await api.new_contest(base=4, length=12, games=1)
    command = await terminal.command_on_page(api, contest)
    await terminal.run(command)
    line, loop = "    guess = [0] * length\n", "    return guess\n"
    terminal.bot.write_text(terminal.bot.read_text().replace(line, line + loop))
    status, output = await terminal.run(command)
    assert (status, "in a loop" in output) == (1, True)
    assert (
        await api.database.fetchval("SELECT coalesce(max(attempts), 0) FROM games WHERE NOT solved")
        <= 5
    )


@pytest.mark.parametrize(
    ("slow", "cause"),
    [
        ("while base == 20: pass", "On 20x10, guess 1 took next_guess over 1 s."),
        ("sum(range(base**length))", "in next_guess"),  # no other thread runs meanwhile
    ],
)
async def test_a_slow_rehearsal_is_stopped_with_its_board(api, terminal, slow, cause):
    contest = await api.new_contest(base=20, length=10)
    text = await (await api.request("GET", f"{contest['self']}/starters/starter.py")).text()
    line = "    guess = [0] * length\n"
    (terminal.folder / "bot.py").write_text(text.replace(line, f"{line}    {slow}\n"))
    status, output = await terminal.run("python3 bot.py Ants --ranked --guess-seconds 1")
    assert (status, cause in output) == (1, True), output
    assert "on 20x10, which has 1e+13 codes, too many to list" in output
    assert not await api.database.fetchval("SELECT count(*) FROM entries")


async def test_a_name_that_looks_like_a_flag_gets_through_a_proxy(api, aiohttp_server, terminal):
    proxy, passed = await start_proxy(aiohttp_server, api)
    contest = await api.new_contest(games=1)
    command = (await terminal.command_on_page(api, contest)).replace("MyTeam", "'--team=-=Ants=-'")
    for no_proxy, is_used in (("127.0.0.1", False), ("elsewhere.example", True)):
        status, output = await terminal.run(command, HTTP_PROXY=proxy, NO_PROXY=no_proxy)
        assert (status, "/guesses" in passed) == (0, is_used), output
    assert (await api.get(contest["leaderboard"]))["training"][0]["team_name"] == "-=Ants=-"


async def test_it_waits_for_the_final_and_during_one_the_ranked_command_plays_it(api, terminal):
    cup = await organise(api, preset="jam", games=1, admission="open")
    command = await terminal.command_on_page(api, cup.contest)
    assert re.search("begins in (2:59|3:00):", (await terminal.run(f"{command} --ranked"))[1])
    other = command.replace("MyTeam", "Others")
    await terminal.run(f"{other} --ranked")
    waiting = asyncio.create_task(terminal.run(f"{command} --final"))
    await asyncio.sleep(1)
    await cup.post("/close")
    status, output = await waiting
    assert (status, "Playing the team's final" in output) == (0, True), output

    status, output = await terminal.run(other)
    assert status == 1
    assert re.search(r"1 of 2 teams have played, with 0:1[45]:\d\d left", output)
    assert output.count("--final") == 1
    assert "Playing the team's final" in (await terminal.run(f"{other} --ranked"))[1]
    _, output = await terminal.run(f"{other} --ranked")
    assert ("played its final already" in output, "Playing" in output) == (True, False)
    assert [team["played_final"] for team in (await cup.teams()).values()] == [True, True]

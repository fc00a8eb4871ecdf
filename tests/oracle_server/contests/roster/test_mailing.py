import re

from tests.support.class_lists import MOODLE, PUBLIC
from tests.support.forms import Browser
from tests.support.organising import organise, until
from tests.support.processes import SERVER, output_of
from tests.support.server import AS_OPERATOR


async def course_with_mail(serve, mail, **settings):
    cup = await organise(await serve(email_gateway=mail.url, **settings), admission="roster")
    await cup.call("PATCH", "", {"may_mail": True}, headers=AS_OPERATOR)
    return cup, await cup.roster(MOODLE, PUBLIC)


async def tokens_in(mail, count):
    letters = [await mail.next() for _ in range(count)]
    return {each.to[0]: re.search(r"--team-token (\w+)", each.text)[1] for each in letters}


async def states(cup):
    return [
        each["mail"] and each["mail"]["state"] for each in (await cup.get("/members"))["members"]
    ]


async def reaches(cup, wanted):
    async def look():
        return await states(cup) == wanted

    await until(look)


async def test_each_member_gets_a_token_that_works_and_is_then_nowhere_in_the_database(serve, mail):
    cup, (ants, loner) = await course_with_mail(serve, mail)
    assert (await cup.post("/mailings", expect=202))["queued"] == 3
    tokens = await tokens_in(mail, 3)
    teams = {to: (await cup.enter(None, team_token=tokens[to]))["team_name"] for to in tokens}
    assert teams == {
        "za@example.org": "Ants",
        "sb@example.org": "Ants",
        "sb2@example.org": loner["team_name"],
    }
    await cup.enter(None, team_token=ants["team_token"])
    await reaches(cup, ["sent"] * 3)
    database = cup.api.database
    await until(lambda: database.fetchval("SELECT count(*) = 0 FROM outbox"))
    tables = await database.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    stored = str([await database.fetch(f"SELECT t::text FROM {name} t") for (name,) in tables])
    assert not any(token in stored for token in tokens.values())
    assert (await cup.post("/mailings", expect=202))["queued"] == 0


async def test_only_newcomers_and_new_addresses_are_due_and_nobody_else_loses_a_token(serve, mail):
    cup, _ = await course_with_mail(serve, mail)
    await cup.post("/mailings", expect=202)
    old = await tokens_in(mail, 3)
    await cup.roster(MOODLE.replace("za@", "zoe@") + "Lee,Gamma,9,lg@example.org,Ants\nNo,Mail,8,,")
    await cup.post("/mailings", expect=202)
    assert set(await tokens_in(mail, 2)) == {"zoe@example.org", "lg@example.org"}
    await cup.enter(None, team_token=old["sb@example.org"])
    await cup.enter(None, team_token=old["za@example.org"], expect=403)
    *_, unreachable = (await cup.get("/members"))["members"]
    refusal = await cup.post("/mailings", {"members": [unreachable["id"]]}, expect=409)
    assert refusal["error"] == "no_address"
    await cup.post("/mailings", {"members": [10**9]}, expect=404)


async def test_a_token_follows_its_member_and_ends_with_the_teams(serve, mail):
    cup, _ = await course_with_mail(serve, mail)
    await cup.post("/mailings", expect=202)
    tokens = await tokens_in(mail, 3)
    await cup.roster(MOODLE.replace("sb2@example.org,", "sb2@example.org,Ants"))
    assert (await cup.enter(None, team_token=tokens["sb2@example.org"]))["team_name"] == "Ants"
    await cup.post(f"{await cup.team_path('Ants')}/token")
    await cup.enter(None, team_token=tokens["sb2@example.org"], expect=403)
    assert await states(cup) == [None] * 3


async def test_a_corrected_address_ends_only_the_token_that_went_astray(serve, mail):
    cup, (ants, _) = await course_with_mail(serve, mail)
    await cup.post("/mailings", expect=202)
    tokens = await tokens_in(mail, 3)
    await cup.change_member("Zoë Alpha", email="zoe@example.org")
    await cup.enter(None, team_token=tokens["za@example.org"], expect=403)
    await cup.enter(None, team_token=ants["members"][0]["token"])
    await cup.roster(MOODLE)
    assert (await cup.post("/mailings", expect=202))["queued"] == 1
    assert list(await tokens_in(mail, 1)) == ["zoe@example.org"]


async def test_a_stranger_cannot_send_mail_through_us(serve, mail, database_url):
    cup = await organise(await serve(email_gateway=mail.url, member_mails_per_day=4))
    await cup.roster(MOODLE)
    assert "allow-mail" in (await cup.post("/mailings", expect=403))["message"]
    await cup.change(may_mail=True, expect=403)
    await cup.post("/mailings", expect=202, headers=AS_OPERATOR)
    output_of(*SERVER, "contests", "allow-mail", cup.uri, "--database-url", database_url)
    ids = [member["id"] for member in (await cup.get("/members"))["members"]]
    tokens = await tokens_in(mail, 3)
    await cup.post("/mailings", {"members": ids[:2]}, expect=429)
    await cup.enter(None, team_token=tokens["za@example.org"])
    await cup.post("/mailings", {"members": ids[:1]}, expect=202)


async def test_a_letter_that_never_leaves_is_shown_as_failed_and_is_due_again(serve, sms):
    sms.status = 500
    api = await serve(email_gateway=f"json://127.0.0.1:{sms.port}")
    cup = await organise(api)
    await cup.roster("Mail\nza@example.org")
    await cup.post("/mailings", expect=202, headers=AS_OPERATOR)
    await reaches(cup, ["retrying"])
    page = await Browser(api).open(f"{cup.uri}/console/members")
    [member] = (await cup.get("/members"))["members"]
    assert "500" in member["mail"]["fault"]
    assert ("mail-fault" in page.html, "has been sent a token" in page.html) == (True, False)
    await api.database.execute("UPDATE outbox SET expires_at = now()")
    assert await states(cup) == ["failed"]
    assert (await cup.post("/mailings", expect=202, headers=AS_OPERATOR))["queued"] == 1


async def test_a_server_without_a_gateway_says_so(api):
    refusal = await (await organise(api)).post("/mailings", expect=409, headers=AS_OPERATOR)
    assert refusal["error"] == "no_gateway"

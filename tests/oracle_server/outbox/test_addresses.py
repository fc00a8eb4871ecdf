import pytest
from apprise.utils.parse import is_email, is_phone_no, parse_emails, parse_phone_no
from hypothesis import given, strategies as st

from oracle_server.base.errors import Refusal
from oracle_server.outbox.addresses import email_address, phone_number


@pytest.mark.parametrize(
    "text",
    [
        "ants@example.org,bees@example.org",
        "ants@example.org bees@example.org",
        "Ants:bees@example.org",
        "o'bees@example.org",
        "Ants <bees@example.org>",
        "ants@example.org?smtp=127.0.0.1",
        "ants&bcc=bees@example.org",
        "ants%2Cbees@example.org",
        "ants/bees@example.org",
        "ants@example.org\nBcc: bees@example.org",
        "ants@example.org\n",
        "ants@127.0.0.1",
        "ants@localhost",
        "ants+one+two@example.org",
        "ants@a.b.c.d.e.f.g.h.i.example.org.example.com",
        "",
    ],
)
def test_an_email_address_that_could_mean_more_than_one_mailbox_is_refused(text):
    with pytest.raises(Refusal, match="one plain e-mail address"):
        email_address(text)


@pytest.mark.parametrize(
    "text", ["2025550100", "+12025550100,+12025550101", "#everybody", "@ants", "w:+12025550100"]
)
def test_a_phone_number_has_to_be_one_international_number(text):
    with pytest.raises(Refusal, match="10 to 14 digits"):
        phone_number(text, ["+"])


def test_the_operator_can_keep_sms_to_some_countries():
    assert phone_number("+44 7700 900123", ["+44", "353"]) == "+447700900123"
    with pytest.raises(Refusal, match=r"begin with \+44"):
        phone_number("+12025550100", ["+44"])


@given(st.from_regex(r"[aZ0_]([.-]?[aZ0_]){0,2}(\+a(\.0)?)?@(a(-?0)?\.){1,8}org", fullmatch=True))
def test_apprise_reads_every_accepted_email_address_as_just_that(text):
    address = email_address(text)

    assert parse_emails([address]) == [address]
    assert is_email(address)["full_email"] == address


@given(st.from_regex(r"\+[1-9][0-9]{9,13}", fullmatch=True))
def test_apprise_reads_every_accepted_phone_number_as_just_that(text):
    number = phone_number(text, ["+"])

    assert parse_phone_no([number]) == [number]
    assert "+" + is_phone_no(number)["full"] == number

"""Variables and the admin token's file, as editors, shells and containers hand them over."""

from pathlib import Path

import pytest

from oracle_server.base.data_folder import read_admin_token
from oracle_server.base.errors import OperatorError
from oracle_server.process.commands.options import read_settings

TOKEN = "correct horse battery"
CLEAN = {
    "ORACLE_PORT": "8080",
    "ORACLE_DATA_DIR": "/srv/oracle",
    "ORACLE_ADMIN_TOKEN": TOKEN,
    "ORACLE_ACCESS_LOG": "on",
    "ORACLE_IDLE_DAYS": "1.5",
    "ORACLE_PUBLIC_URL": "https://example.org/mastermind",
    "ORACLE_TRUSTED_PROXIES": "127.0.0.1, 10.0.0.0/8",
    "ORACLE_DATABASE_URL": "",
    "ORACLE_WORKERS": "",
}


@pytest.fixture
def settings_from(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return read_settings()

    return read


@pytest.mark.parametrize("form", ["{}\r", "  {}\t", '"{}"', "'{}'\r", "\ufeff{}\n"], ids=ascii)
def test_line_ends_spaces_and_quotes_around_a_value_do_not_count(settings_from, form):
    clean = settings_from(**CLEAN)

    assert settings_from(**{name: form.format(value) for name, value in CLEAN.items()}) == clean


def test_a_password_keeps_its_quotes(settings_from):
    assert settings_from(NUMBER_ORACLE_DB_PASSWORD="'q'\r").database_password == "'q'"


def test_a_tilde_that_no_shell_expanded_is_the_home_folder(settings_from):
    assert settings_from(ORACLE_DATA_DIR="~/oracle").data_dir == Path.home() / "oracle"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ORACLE_IDLE_DAYS", "1,5"),
        ("ORACLE_FACTORY_SECONDS", "inf"),
        ("ORACLE_MAX_TEAMS", "2k"),
        ("ORACLE_PORT", "8080 # behind nginx"),
        ("ORACLE_DATA_DIR", "~no-such-user/oracle"),
        ("ORACLE_SMS_PREFIXES", "+44 +353"),
        ("ORACLE_SMS_PREFIXES", "0044"),
        ("ORACLE_TRUSTED_PROXIES", "127.0.0.1;10.0.0.1"),
        ("ORACLE_PUBLIC_URL", "https://example.org/mastermind # ours"),
    ],
)
def test_a_value_in_doubt_is_refused_by_name(settings_from, name, value):
    with pytest.raises(OperatorError, match=f"^{name} is not valid"):
        settings_from(**{name: value})


def test_a_misspelt_variable_is_pointed_out_but_another_programs_is_not(settings_from, capsys):
    settings_from(ORACLE_DATABSE_URL="x", ORACLE_HOME="/opt", ORACLE_SID="x", oracle_port="1")

    assert capsys.readouterr().err == (
        "ORACLE_DATABSE_URL is no setting, and is ignored. Did you mean ORACLE_DATABASE_URL?\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_admin_token_may_have_a_byte_order_mark_and_blank_lines(tmp_path, encoding):
    (file := tmp_path / "admin-token").write_text(f" {TOKEN}\r\n\r\n", encoding)

    assert read_admin_token(file) == TOKEN


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "fewer than 16"), (f"# ours\n{TOKEN}", "one line"), (f"“{TOKEN}”", "ASCII")],
)
def test_an_admin_token_that_nobody_could_send_is_refused(tmp_path, text, cause):
    (file := tmp_path / "admin-token").write_text(text, "cp1252")

    with pytest.raises(OperatorError, match=cause):
        read_admin_token(file)


def test_an_admin_token_in_utf_16_is_refused_with_the_remedy(tmp_path):
    (file := tmp_path / "admin-token").write_text(TOKEN, "utf-16")

    with pytest.raises(OperatorError, match="saved as UTF-8"):
        read_admin_token(file)

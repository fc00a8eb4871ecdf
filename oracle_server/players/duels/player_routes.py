"""What anybody may see: the players, their records and the rankings."""

from urllib.parse import urlencode

from aiohttp import web

from contest.competition.names import name_key
from contest.game.board import Board
from oracle_server.base.errors import Refusal, invalid
from oracle_server.database.pool import Database
from oracle_server.players.accounts.access import player_page, visitor
from oracle_server.players.accounts.players import Player, find_player, players_named_like
from oracle_server.players.accounts.wire import MAX_NAME_LENGTH
from oracle_server.players.duels import records, wire
from oracle_server.players.duels.house import HOUSE_BOTS, HouseBot, enrol
from oracle_server.players.duels.lobby import read_place
from oracle_server.players.duels.model import Duel
from oracle_server.players.duels.preferences import CLASSIC, read_preferences
from oracle_server.players.duels.reading import read_latest_duels
from oracle_server.players.duels.requests import PlayersQuery, RankingsQuery
from oracle_server.settings import Settings
from oracle_server.web.declarations import ANYBODY, Link, Parameter, Reply, Topic
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.links import Links, links_for
from oracle_server.web.replies import private_reply, wants_page
from oracle_server.web.routes import Routes

PLAYERS_PER_PAGE = 50
DUELS_IN_PROFILE = 30
RANKINGS_PER_PAGE = 200
BOARDS_OFFERED = 8


_NAME = {"type": "string", "minLength": 1, "maxLength": MAX_NAME_LENGTH}
PLAYERS = Topic(
    "Players",
    "Records and ratings are public. There is one of each for every board.",
    {"name": Parameter("The player's name.", "unknown_player", _NAME)},
)

routes = Routes(PLAYERS)


@routes.api(
    "GET /players",
    ANYBODY,
    Reply(
        200,
        "A page of those found, and then the house bots.",
        wire.PlayersReply,
        links=[Link("showProfile", {"name": "$response.body#/players/0/name"})],
    ),
)
async def search_players(
    request: web.Request, links: Links, query: PlayersQuery, database: Database, settings: Settings
) -> web.Response:
    """Find players."""
    part, skip = query.search, (query.page - 1) * PLAYERS_PER_PAGE
    found: list[Player | HouseBot] = []
    found += await players_named_like(database, part, skip, PLAYERS_PER_PAGE + 1)
    more = None
    if found[PLAYERS_PER_PAGE:]:
        found.pop()
        more = "/players?" + urlencode({"search": part, "page": query.page + 1})
    if settings.house_bots and query.page == 1:
        found += [bot for key, bot in HOUSE_BOTS.items() if name_key(part) in key]
    if wants_page(request):
        me = await visitor(request)
        return await player_page(request, "players.html", me, players=found, search=part, more=more)
    listed = [wire.PlayerReply(self=links.uri(each.route), name=each.name) for each in found]
    return private_reply(wire.PlayersReply(players=listed, next=more and links.uri(more)))


# A name may have braces in it.
@routes.api(
    "GET /players/{name:[^/]+}",
    ANYBODY,
    Reply(200, "The player's records and latest duels.", wire.ProfileReply),
)
async def show_profile(request: web.Request, database: Database) -> web.Response:
    """Read a profile."""
    player = await named_player(request, request.match_info["name"])
    if wants_page(request):
        return await profile_page(request, player)
    scores = await records.read_records(database, player)
    reply = wire.ProfileReply(
        self=links_for(request).uri(player.route),
        name=player.name,
        records=[
            {"pool_size": board.base, "length": board.length, **wire.score_reply(score)}
            for board, score in scores.items()
        ],
        duels=[wire.past_duel_reply(duel, player) for duel in await _past_duels(request, player)],
    )
    return private_reply(reply)


@routes.api("GET /rankings", ANYBODY, Reply(200, "A page of them, best first.", wire.RankingsReply))
async def show_rankings(
    request: web.Request, query: RankingsQuery, database: Database
) -> web.Response:
    """Read a board's rankings."""
    board, skip = Board(query.pool_size, query.length), (query.page - 1) * RANKINGS_PER_PAGE
    if wants_page(request) and not {"pool_size", "length"} & query.model_fields_set:
        board = await _likeliest_board(request) or board
    rankings = await records.read_rankings(database, board, skip, RANKINGS_PER_PAGE + 1)
    lower = None
    if rankings[RANKINGS_PER_PAGE:]:
        rankings.pop()
        lower = f"/rankings?pool_size={board.base}&length={board.length}&page={query.page + 1}"
    if wants_page(request):
        me, boards = await visitor(request), await records.popular_boards(database, BOARDS_OFFERED)
        return await player_page(
            request, "rankings.html", me, board=board, boards=boards, rankings=rankings, lower=lower
        )
    reply = wire.RankingsReply(
        pool_size=board.base,
        length=board.length,
        rankings=[
            {"rank": rank, "name": player.name, **wire.score_reply(score)}
            for rank, player, score in rankings
        ],
        next=lower and links_for(request).uri(lower),
    )
    return private_reply(reply)


async def named_player(request: web.Request, name: str) -> Player:
    """Raises a 404 `Refusal` if there is none."""
    database = request.app[DATABASE]
    if (bot := HOUSE_BOTS.get(name_key(name))) and request.app[SETTINGS].house_bots:
        await enrol(database, bot)
    if player := await find_player(database, name):
        return player
    raise Refusal(404, "unknown_player", "There is no player of that name.")


async def named_opponent(request: web.Request, me: Player, name: str) -> Player:
    if (opponent := await named_player(request, name)) == me:
        raise invalid("opponent", "{field} should be somebody other than you.")
    return opponent


async def profile_page(request: web.Request, player: Player) -> web.Response:
    database, me = request.app[DATABASE], await visitor(request)
    return await player_page(
        request,
        "profile.html",
        me,
        player=player,
        bot=HOUSE_BOTS.get(name_key(player.name)),
        waiter=await read_place(database, player),
        records=await records.read_records(database, player),
        duels=await _past_duels(request, player),
        wish=(me and await read_preferences(database, me)) or CLASSIC,
    )


async def _likeliest_board(request: web.Request) -> Board | None:
    """That of the viewer's last result, or else the most played."""
    me = await visitor(request)
    if me and (past := await _past_duels(request, me)):
        return past[0].terms.board
    return next(iter(await records.popular_boards(request.app[DATABASE], 1)), None)


async def _past_duels(request: web.Request, player: Player) -> list[Duel]:
    latest = await read_latest_duels(request.app[DATABASE], player, DUELS_IN_PROFILE)
    return [duel for duel in latest if duel.state == "finished"]

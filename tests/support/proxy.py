"""A proxy on loopback that leads only to the server under test."""

from aiohttp import web


async def start_proxy(aiohttp_server, api, meddle=None, **options):
    """Returns its address, and the list of the requests that it has passed on.

    `meddle` gets each request with its reply, and may return another reply.
    """
    passed = []

    async def pass_on(request):
        passed.append(request.path)
        headers = {k: v for k, v in request.headers.items() if k in ("Accept", "Authorization")}
        reply = await api.request(
            request.method, request.rel_url.raw_path_qs, data=await request.read(), headers=headers
        )
        reply = web.Response(
            status=reply.status, text=await reply.text(), content_type=reply.content_type
        )
        other = await meddle(request, reply) if meddle else None
        return reply if other is None else other

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", pass_on)
    return str((await aiohttp_server(app, **options)).make_url("")), passed

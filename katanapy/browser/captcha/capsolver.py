"""CapSolver's API: create a task, then ask for its result until it is ready."""

import asyncio
from typing import Any

import aiohttp

from katanapy.browser.captcha.detect import Captcha

_TASK_TYPES = {
    "recaptcha_v2": "ReCaptchaV2TaskProxyLess",
    "recaptcha_v3": "ReCaptchaV3TaskProxyLess",
    "recaptcha_v2_enterprise": "ReCaptchaV2EnterpriseTaskProxyLess",
    "recaptcha_v3_enterprise": "ReCaptchaV3EnterpriseTaskProxyLess",
    "turnstile": "AntiTurnstileTaskProxyLess",
    "hcaptcha": "HCaptchaTaskProxyLess",
}
# With these, no later task can succeed either.
_FINAL_ERRORS = ("ERROR_KEY_DENIED_ACCESS", "ERROR_ZERO_BALANCE", "ERROR_KEY_TEMP_BLOCKED")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 3.0


class SolverError(Exception):
    def __init__(self, message: str, *, is_final: bool = False) -> None:
        super().__init__(message)
        self.is_final = is_final


async def solve(captcha: Captcha, page_url: str, *, api: str, key: str, seconds: float) -> str:
    """The token that the widget would have given."""
    task: dict[str, Any] = {
        "type": _TASK_TYPES[captcha.kind],
        "websiteURL": page_url,
        "websiteKey": captcha.site_key,
    }
    if captcha.action and captcha.kind == "turnstile":
        task["metadata"] = {"action": captcha.action}
    elif captcha.action and captcha.kind.startswith("recaptcha"):
        task["pageAction"] = captcha.action
    try:
        async with asyncio.timeout(seconds), aiohttp.ClientSession() as session:
            reply = await _call(session, api, "createTask", clientKey=key, task=task)
            task_id, pause = reply.get("taskId"), _FIRST_PAUSE
            while reply.get("status") != "ready":
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
                reply = await _call(session, api, "getTaskResult", clientKey=key, taskId=task_id)
    except TimeoutError:
        raise SolverError(f"no solution in {seconds:g} s") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise SolverError(f"no usable answer: {error}") from None
    solution = reply.get("solution")
    token = isinstance(solution, dict) and (
        solution.get("gRecaptchaResponse") or solution.get("token")
    )
    if not token:
        raise SolverError("the solution holds no token")
    return str(token)


async def _call(
    session: aiohttp.ClientSession, api: str, method: str, **body: object
) -> dict[str, Any]:
    # A redirect would carry the key to another host.
    async with session.post(
        f"{api.rstrip('/')}/{method}", json=body, allow_redirects=False
    ) as sent:
        reply = await sent.json(content_type=None)
    if not isinstance(reply, dict):
        raise SolverError(f"{method} answered {sent.status}")
    if reply.get("errorId") or reply.get("status") == "failed":
        code = reply.get("errorCode") or "failed"
        message = f"{code} {reply.get('errorDescription') or ''}".strip()
        raise SolverError(message, is_final=code in _FINAL_ERRORS)
    return reply

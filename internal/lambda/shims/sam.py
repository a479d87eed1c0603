"""AWS's aws-sam-translator as the handler of a macro."""

from __future__ import annotations

import logging
import sys
from typing import Any

from samtranslator.model.exceptions import InvalidDocumentException
from samtranslator.translator.transform import transform


class NoPolicies:
    """Replaces the call to IAM. The translator has its own list of AWS's managed policies."""

    def load(self) -> dict[str, str]:
        return {}


def stay_offline(action: str, _arguments: tuple[Any, ...]) -> None:
    if action in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the translator needs AWS for this template, and cfnx never calls AWS")


sys.addaudithook(stay_offline)
logging.getLogger("samtranslator.metrics").setLevel(logging.ERROR)


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    try:
        fragment = transform(event["fragment"], event["templateParameterValues"], NoPolicies())
    except InvalidDocumentException as error:
        message = " ".join(part.message for part in [error, *error.causes])
        return {"requestId": event["requestId"], "status": "failure", "errorMessage": message}
    return {"requestId": event["requestId"], "status": "success", "fragment": fragment}

"""Asking the gateway again when it does not answer."""

from collections.abc import Callable
from contextlib import suppress

from shop.payments.gateway import GatewayTimeout, Receipt

MAX_ATTEMPTS = 3


def with_retries(call: Callable[[], Receipt]) -> Receipt:
    for _ in range(MAX_ATTEMPTS - 1):
        with suppress(GatewayTimeout):
            return call()
    return call()

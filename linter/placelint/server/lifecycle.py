"""Refuses what the protocol forbids before `initialize` and after `shutdown`, which pygls lets pass."""

from __future__ import annotations

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCNotification, RPCRequest


class OrderlyProtocol(LanguageServerProtocol):
    is_initialized = False
    is_shut_down = False

    def handle_message(self, message: RPCMessage) -> None:
        if isinstance(message, RPCRequest):
            if (error := self._out_of_turn(message.method)) is not None:
                self._send_response(message.id, error=error)
                return
            self.is_initialized = True
            self.is_shut_down = message.method == types.SHUTDOWN
        elif isinstance(message, RPCNotification) and not self._is_heeded(message.method):
            return
        super().handle_message(message)

    def structure_message(self, data: dict[str, object]) -> object:
        """pygls leaves a request unanswered if its parameters are of the wrong form."""
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call,unused-ignore]
        except JsonRpcException as problem:
            match data:
                case {"id": int(number) | str(number), "method": str(method)}:
                    self._send_response(
                        number, error=self._out_of_turn(method) or problem.to_response_error()
                    )
            raise

    def _is_heeded(self, method: str) -> bool:
        return method == types.EXIT or (self.is_initialized and not self.is_shut_down)

    def _out_of_turn(self, method: str) -> types.ResponseError | None:
        if self.is_shut_down:
            return types.ResponseError(types.ErrorCodes.InvalidRequest, "the server has been shut down")
        if self.is_initialized and method == types.INITIALIZE:
            return types.ResponseError(types.ErrorCodes.InvalidRequest, "the server is initialized already")
        if not self.is_initialized and method != types.INITIALIZE:
            return types.ResponseError(types.ErrorCodes.ServerNotInitialized, "send `initialize` first")
        return None

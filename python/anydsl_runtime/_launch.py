"""The runtime's description of a launch, for calls other than `Queue.launch`."""

from collections.abc import Sequence

from . import _abi, _native
from ._kernel import Kernel
from ._layout import Extent
from ._stream_state import StreamState


class Launch:
    """`native` is valid while this lives, and so are its arrays and its module."""

    def __init__(
        self,
        state: StreamState,
        kernel: Kernel,
        arguments: Sequence[object],
        grid: Extent | None,
        block: Extent | None,
        shared_bytes: int | None,
    ) -> None:
        self._owner, address, self.keepalives, self.uses, self.load = _native.pack(
            state, kernel, *arguments, grid=grid, block=block, shared_bytes=shared_bytes
        )
        self.native = _abi.Launch.from_address(address)

    def note_uses(self, state: StreamState) -> None:
        for region, writes in self.uses:
            region.note_use(state, writes)

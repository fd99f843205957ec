"""One exception for each of the runtime's statuses."""


class Error(Exception):
    """The base of all the package's exceptions."""


class InvalidArgumentError(Error, ValueError):
    """A size, array, grid or kernel argument is wrong."""


class InvalidHandleError(Error):
    """An event or a stream is closed."""


class NoDeviceError(Error):
    """There is no such device, or it takes no work."""


class OutOfMemoryError(Error, MemoryError):
    """Memory, threads or handles ran out."""


class NotFoundError(Error):
    """A file, kernel or compiler is missing."""


class CompileError(Error):
    """A kernel does not compile. The message carries the compiler's log."""


class InvalidArtifactError(Error):
    """A binary is damaged or made for another target."""


class KernelError(Error):
    """Queued work reported failure."""


class DeviceLostError(Error):
    """The device is unusable until the process restarts."""


class WaitTimeoutError(Error, TimeoutError):
    """The time limit passed first."""


class CancelledError(Error):
    """The work will never run."""


class UnsupportedError(Error):
    """The device cannot do this."""


class DriverError(Error):
    """The vendor's driver refused a call."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class CallbackError(Error):
    """A stream's callback raised an exception, which is this one's `__cause__`."""

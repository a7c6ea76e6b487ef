"""The errors that end a command with a sentence."""

import errno

# These end a run with status 1, where a bad path or flag gives 2.
FAILED_WRITES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF}


class InputError(Exception):
    """The request can't be met as it stands. Its text is one sentence that a user can act on."""

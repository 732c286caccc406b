"""The one exception that the commands show without a traceback."""


class UserError(Exception):
    """Something that the user can put right. The message names the place, the cause and the way out."""

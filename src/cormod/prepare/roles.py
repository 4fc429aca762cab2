"""What the headings of a sample sheet say about its columns."""

import re
from enum import Enum
from functools import lru_cache

from cormod.tables.vocabulary import words_of


class Role(Enum):
    """Each matches a whole heading, as lower-case words without numbers."""

    SUBJECT = (
        r"(.* )?(patient|donor|subject|participant|individual|mouse|animal|rat|volunteer|litter)"
        r"( (id|no|nr|number|name|code|barcode))?|(case|person|pair) id|id|bio\w* sample"
    )
    ID = (
        r"(.* )?(id|barcode|accession)|no|nr|number|index|name|sample( (name|no|number))?"
        r"|((bio|tech)\w* )?rep(licate)?( (no|number))?"
    )
    DATE = r"(.* )?date( .*)?|dob"
    TECHNICAL = (
        r"(.* )?(batch|plate|lane|run|plex|chip|slide|flow ?cell|block|cent(er|re)|operator|rin"
        r"|depth|reads|library size)( (no|number|id))?"
    )
    TIME = r"(.* )?(time( ?point)?|(minute|hour|day|week|month)s?|visit|dpi|hpi|zt)( \w{1,5})?"
    LABEL = r"(.* )?(group|cluster|class|condition|treatment|(sub)?type|site|cage)"


_ORDER = (Role.SUBJECT, Role.DATE, Role.TECHNICAL, Role.ID, Role.TIME, Role.LABEL)


@lru_cache(4096)
def role_of(heading: str) -> Role | None:
    words = words_of(heading).strip()
    return next((role for role in _ORDER if re.fullmatch(role.value, words)), None)

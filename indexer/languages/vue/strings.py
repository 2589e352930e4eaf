"""How strings and comments are written in a Vue file's scripts, and where its markup is."""

from ..typescript.strings import STRINGS as SCRIPT_STRINGS

STRINGS = SCRIPT_STRINGS._replace(end_of_code="</script", markup=r"(?:[^<]++|<(?!script\b))*+")

"""How the command's names are spelled in Python."""

import re
from collections.abc import Mapping, Sequence
from keyword import iskeyword

# The flags that have no keyword of their own.
_ELSEWHERE = {
    "input": "data",
    "data_path": "data",
    "output": "save() folder",
    "dict_path": "save() path",
    "overwrite": "overwrite=True",
    "driver-memory": "spark.driver.memory",
    "executor-memory": "spark.executor.memory",
}

# A user's text, which is quoted, or else a flag and the word after it.
_FLAG = re.compile(r"""(?<!\w)'[^'\n]*'(?!\w)|(?<![^\s(])--([a-z][\w-]*)(?: (?!--)([\w-]+))?""")


def keyword(name: str) -> str:
    plain = name.replace("-", "_")
    return plain + "_" if iskeyword(plain) else plain


def in_keywords(message: str, choices: Mapping[str, Sequence[str]]) -> str:
    """Rewrites the flags in a message. `choices` has every option that is a keyword; a flag's is "True"."""

    def respell(match: re.Match[str]) -> str:
        flag, word = match.groups()
        rest = f" {word}" if word else ""
        if flag in _ELSEWHERE:
            return _ELSEWHERE[flag] + rest
        if flag not in choices:
            return match[0]
        if "True" in choices[flag]:
            return f"{keyword(flag)}=True{rest}"
        if word in choices[flag]:
            return f"{keyword(flag)}={word!r}"
        is_value = word and (word.isdigit() or word.isupper())
        return f"{keyword(flag)}={word if is_value else rest}"

    return _FLAG.sub(respell, message)

"""How messages say why a function is compiled, and how to stop that."""

from __future__ import annotations

from placelint.messages.diagnoses import Label
from placelint.messages.edits import Proposal, propose, set_keyword
from placelint.trace import XlaChoice


def why_compiled(choice: XlaChoice) -> Label:
    if not choice.is_automatic:
        return Label(choice.site, f"`{choice.keyword}=True` compiles it for one device")
    if choice.owner == "optimizer":
        return Label(choice.site, "this optimizer compiles its update with XLA by default when it sees a GPU")
    return Label(choice.site, "Keras compiles with XLA by default when it sees a GPU")


def turned_off(choice: XlaChoice) -> Proposal:
    return propose("Turn XLA off", set_keyword(choice.site, choice.keyword, "False"), safety="last-resort")


def how_to_turn_off(choice: XlaChoice) -> str:
    if choice.owner == "function":
        return f"turn `{choice.keyword}` off"
    if choice.owner == "model" and "compile(" not in choice.site.text:
        return "call the model's `compile` with `jit_compile=False`"
    return f"pass `jit_compile=False` to {'`compile`' if choice.owner == 'model' else 'the optimizer'}"

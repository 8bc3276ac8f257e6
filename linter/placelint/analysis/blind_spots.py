"""Finds, in a run that has ended, what the analysis lost that could hold or hide a failure."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from placelint.analysis.blind_spot_wording import (
    INSTALLED_HELP,
    VALUE_HELP,
    callee_at,
    is_tensorflows,
    made_at,
    quoted,
    source_of,
)
from placelint.analysis.runs import Run
from placelint.graph.devices import UNKNOWN
from placelint.graph.nodes import DeviceScope
from placelint.interpreter.values import MORE, Exit
from placelint.interpreter.values.effects import Effect
from placelint.interpreter.values.origins import Attribute, Parameter, Result, Unmodelled
from placelint.libraries.effects import effects_of, is_listed, is_restored
from placelint.messages.blind_spots import BlindSpot, Followed, Suspect
from placelint.source import Site, Source
from placelint.tensorflow.catalog import Catalog
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.unseen_code import (
    FETCH,
    IMPORTED_GRAPH,
    IMPORTED_GRAPH_HELP,
    TRAINED,
    Contact,
    UnseenCode,
    UnseenCodeNotes,
)
from placelint.trace import Trace

Loss = tuple[Hashable, Suspect]  # With its cause, of which one blind spot is kept.

# Parts of TensorFlow and Keras that load data, log or save. Their ops stay on the host, or they make none.
_HOUSEKEEPING = frozenset(
    """
    callbacks data datasets dataset_ops gfile io logging preprocessing profiler saved_model summary
    summary_ops_v2 timeline utils vis_utils np_utils preprocess_input decode_predictions
    """.split()  # noqa: SIM905
)
# Calling one of these on an unknown object suggests that it is a model, an optimizer or a strategy.
_RUNS = frozenset(
    """
    apply_gradients compile compute_gradients fit fit_generator minimize predict predict_on_batch
    train_and_evaluate train_on_batch
    """.split()  # noqa: SIM905
)
_OF_CONTAINERS = frozenset(name for kind in (list, dict, set, str) for name in vars(kind))
_DEVICE_FUNCTION = re.compile(r"(?!None$)\w+|.+<.*>")  # As a scope shows one.
_CUSTOM_OP = "This op comes from a compiled library, so which devices it has kernels for was not checked."
_CUSTOM_OP_HELP = "Check by hand that the library registers one for the device that it runs on."
_TPU = "The program uses a TPU, and placement on TPUs is not checked."
_TPU_HELP = "If it can also run on CPUs or GPUs, choose that with `--args`."


def _at(site: Site, reason: str, help: str) -> BlindSpot:
    return BlindSpot(site.source.path, site.line, reason, help)


def followed_to(trace: Trace) -> Followed | None:
    """The last compiled call, or the largest graph or function that was run, or the last eager op."""
    if trace.compilations:
        site = trace.compilations[-1].stack.site
        return Followed("function", site.source.path, site.line, callee_at(site))
    for kinds in (("session", "function"), ("unrun",), ("eager",)):
        runs = [execution for execution in reversed(trace.executions) if execution.kind in kinds]
        if runs:
            furthest = runs[0] if kinds == ("eager",) else max(runs, key=lambda each: len(each.nodes))
            site = furthest.stack.site
            return Followed(furthest.kind, site.source.path, site.line, callee_at(site))
    return None


def losses(run: Run, *, is_program: bool) -> Iterator[Loss]:
    """A function that is called with unknown arguments is not blamed for what follows from those."""
    for stack, reason, help in run.machine.lost_sight.values():
        yield reason, Suspect(_at(stack.site, reason, help))
    for note in run.runtime.state(UnseenCodeNotes).values():
        if is_program or note.origin.import_path:
            yield from _of_unseen_code(note, run.trace)
    for cause, suspect in _unknown_scopes(run.trace):
        yield cause, suspect._replace(awaits_a_caller=not is_program)
    if is_program:
        yield from _unknown_requests(run.trace)
        yield from _unknown_machines(run.trace)
        yield from _possible_host_ops(run.trace, run.runtime.catalog)


def early_stop(run: Run) -> Iterator[Loss]:
    machine = run.machine
    error = machine.aborted_by
    if error is not None and error is not machine.awaited:
        how = "exits" if isinstance(error, Exit) else f"raises {type(error).__name__}"
        reason = f"The program {how} here, so what comes after was not checked."
        advice = "Give the arguments and hardware that it needs with `--args` and `--devices`."
        yield "stop", Suspect(_at(machine.last_site, reason, advice))


def main_guard(source: Source) -> int | None:
    """The offset of the file's `if __name__` line."""
    return source.text.rfind("\nif __name__") + 1 or None


def nothing_seen(run: Run, source: Source) -> Suspect:
    """For a program that made no op. Unseen code that it handed a function to is the likeliest cause."""
    notes = run.runtime.state(UnseenCodeNotes).values()
    handed = [note for note in notes if Contact.FUNCTION in note.contact and note.stack.site.source is source]
    if handed:
        origin, site = handed[-1].origin, handed[-1].stack.site
        why, advice = source_of(origin, site)
        reason = f"No TensorFlow op was seen: {why}, so the function that it is given was not followed."
        return Suspect(_at(site, reason, f"{advice} Or name the function with `--entry`."))
    for note in notes:
        if is_restored(note.origin) and note.origin.last_name not in _OF_CONTAINERS:
            site = note.stack.site
            reason = (
                f"No TensorFlow op was seen: `{callee_at(site) or note.origin}` comes from a file that "
                f"`{note.origin.root}` reads, so it was not followed."
            )
            return Suspect(
                _at(site, reason, "Check the program that builds that object on the same hardware.")
            )
    guard = main_guard(source) or 0
    reason = "The program imports TensorFlow, but no op was seen."
    advice = "Give its arguments with `--args`, or name the function that does the work with `--entry`."
    imports = (note.origin.import_path for note in notes if not is_tensorflows(note.origin))
    packages = Counter(path.partition(".")[0] for path in imports if path)
    if package := next((name for name, _ in packages.most_common() if not is_listed(name)), None):
        advice += f" If `{package}` makes the ops, give `--python .venv` to follow it."
    return Suspect(_at(Site(source, guard, guard), reason, advice))


def _of_unseen_code(note: UnseenCode, trace: Trace) -> Iterator[Loss]:
    origin = note.origin
    site = made_at(origin) or note.stack.site
    names = {*(origin.import_path or "").split("."), *(step.last_name for step in origin.chain())}
    is_own = is_tensorflows(origin)
    if is_own and any(name == "tpu" or name.startswith(("tpu_", "TPU")) for name in names):
        yield "tpu", Suspect(_at(site, _TPU, _TPU_HELP))
        return
    if is_own and _imports_a_graph(note, names):
        yield "imported graph", Suspect(_at(site, IMPORTED_GRAPH, IMPORTED_GRAPH_HELP))
        return
    if is_own and "load_op_library" in names and Contact.TENSOR in note.contact:
        yield "custom op", Suspect(_at(note.stack.site, _CUSTOM_OP, _CUSTOM_OP_HELP))
        return
    if origin.root == MORE.origin or Effect.BUILDS not in effects_of(origin):
        return
    is_housekeeping = is_own and names & _HOUSEKEEPING and not note.role and origin.last_name not in _RUNS
    if is_housekeeping and not (Contact.ON_GPU in note.contact and _is_strict(note.contact, trace)):
        return
    module = "" if is_own else origin.import_path or ""
    package = module.partition(".")[0]
    if lost := _what_was_lost(note, trace):
        why, advice = source_of(origin, site)
        yield package or origin.root, Suspect(_at(site, f"{why}, so {lost}.", advice), module)
    elif module:
        spot = _at(
            site, f"`{module}` is not in the project, so what it does was not checked.", INSTALLED_HELP
        )
        yield ("import", package), Suspect(spot, module, only_if_in_project=True)


def _imports_a_graph(note: UnseenCode, names: set[str]) -> bool:
    """What `tf.saved_model.load` restores matters once it is given a tensor, or a strategy trains it."""
    if "import_graph_def" in names:
        return True
    is_loaded = "saved_model" in names and "load" in names
    return is_loaded and (Contact.TENSOR in note.contact or note.role == TRAINED)


def _what_was_lost(note: UnseenCode, trace: Trace) -> str:
    """The end of a sentence, or "" if nothing that bears on placement was lost."""
    origin, contact = note.origin, note.contact
    if note.role:
        # A session also fetches data, and what TensorFlow's plain functions compute. Only built things count.
        is_built = made_at(origin) and Effect.MAY_MAKE_VARIABLES in effects_of(origin) and origin.import_path
        return f"the {note.role} was not checked" if note.role != FETCH or is_built else ""
    if Contact.SURROUNDS_OPS in contact:
        return "the devices of the ops inside it are unknown"
    is_method = isinstance(origin, Attribute)
    if is_method and origin.last_name in _RUNS and (origin.last_name != "compile" or made_at(origin)):
        return f"the model that `{callee_at(note.stack.site) or origin.last_name}` works on was not checked"
    if is_method and origin.last_name in _OF_CONTAINERS:
        return ""
    if Contact.RUNNABLE in contact:
        return "what it does with the model, optimizer or session that it is given was not checked"
    if is_tensorflows(origin):
        return _lost_in_tensorflow(note, trace)
    if isinstance(origin.root, Parameter):
        return ""
    if Contact.TENSOR not in contact:
        is_built_here = Contact.USERS_SCOPE in contact and not is_method
        return "whatever it builds under this scope was not checked" if is_built_here else ""
    # Eager code with soft placement and no scope cannot misplace a tensor, but a model has its own state.
    if contact & (Contact.SCOPE | Contact.GRAPH | Contact.TRACING | Contact.STRICT):
        return "the ops that it makes were not checked"
    return "the model that it makes was not checked" if isinstance(origin, Result) else ""


def _lost_in_tensorflow(note: UnseenCode, trace: Trace) -> str:
    """TensorFlow's own functions name no device, so they matter only where something else does."""
    origin, contact = note.origin, note.contact
    may_hold_state = Effect.MAY_MAKE_VARIABLES in effects_of(origin)
    if may_hold_state and origin.import_path and Contact.FUNCTION in contact:
        return "the function that it is given was not followed"
    if isinstance(origin, Attribute) and Contact.TENSOR not in contact:
        return ""
    if Contact.TRACING in contact:
        callers = set(note.stack.sites())
        if any(call.stack.site in callers for call in trace.compilations):
            return "whether XLA can compile its ops was not checked"
    if Contact.SCOPE not in contact:
        # A layer may have kernels for one type of device only.
        is_layer = isinstance(origin, Result | Unmodelled) and Contact.TENSOR | Contact.GRAPH in contact
        return "the ops that it makes were not checked" if is_layer else ""
    if may_hold_state and Contact.TENSOR in contact:
        return "its ops and variables under this scope were not checked"
    if Contact.OFF_CPU in contact and _is_strict(contact, trace):
        return "whether its ops can run on this scope's device was not checked"
    return ""


def _is_strict(contact: Contact, trace: Trace) -> bool:
    if Contact.GRAPH in contact:
        return any(execution.soft is not True for execution in trace.executions)
    return Contact.STRICT in contact


def _unknown_device(site: Site, shown: str) -> Loss:
    if UNKNOWN not in shown:
        reason = f"The devices that {quoted(site)} gives its ops are not all known."
    elif shown == UNKNOWN:
        reason = f"The device in {quoted(site)} is unknown, so the ops under it were not checked."
    else:
        reason = f"The device in {quoted(site)} is only partly known, as `{shown}`."
    return (site.source.path, site.text), Suspect(_at(site, reason, VALUE_HELP))


def _unknown_scopes(trace: Trace) -> Iterator[Loss]:
    for use in trace.scopes:
        site = use.stack.site
        if not (use.ops or use.is_opaque):
            continue
        if isinstance(use.scope, DeviceScope) and UNKNOWN in use.scope.shown:
            yield _unknown_device(site, use.scope.shown)
        elif use.kind == "colocation" and not use.is_resolved:
            reason = f"The target of {quoted(site)} is unknown, so the ops under it were not checked."
            yield (site.source.path, site.line), Suspect(_at(site, reason, VALUE_HELP))


def _unknown_requests(trace: Trace) -> Iterator[Loss]:
    """Devices that a device function or a setter left unknown."""
    scopes: dict[DeviceScope | None, None] = {}
    for execution in trace.executions:
        for node in execution.nodes:
            if node.requested.type == "TPU":
                yield "tpu", Suspect(_at(node.stack.site, _TPU, _TPU_HELP))
            elif not (node.requested.is_known or node.op == OPAQUE or node.colocation_scopes):
                scopes[node.device_scope] = None
    rejected = {rejection.stack.site for rejection in trace.rejections}
    for scope in scopes:
        users = [each for each in _outwards(scope) if each.by_user and each.stack.site not in rejected]
        chooser = next((each for each in users if _DEVICE_FUNCTION.fullmatch(each.shown)), None)
        if chooser is not None and not any(UNKNOWN in each.shown for each in users):
            yield _unknown_device(chooser.stack.site, chooser.shown)


def _outwards(scope: DeviceScope | None) -> Iterator[DeviceScope]:
    while scope is not None:
        yield scope
        scope = scope.outer


def _possible_host_ops(trace: Trace, catalog: Catalog) -> Iterator[Loss]:
    """An op that a call makes only for some shapes or arguments carries no error, but may cause one."""
    strict = [each for each in trace.executions if each.soft is False and not each.placement.conflicts]
    for node in (node for execution in strict for node in execution.nodes):
        if node.kernels is None and node.requested.type == "GPU" and node.op != OPAQUE:
            kernels = catalog.kernels(node.op, node.attrs)
            if kernels and all(kind != "GPU" for kind, _ in kernels):
                reason = f"This call may make the op {node.op}, which has no GPU kernel here."
                advice = "Make the call under a CPU scope, or allow soft placement."
                yield node.op, Suspect(_at(node.stack.site, reason, advice))


def _unknown_machines(trace: Trace) -> Iterator[Loss]:
    """Hardware was declared, but the program changes what it sees in a way that is not known."""
    for execution in trace.executions if trace.hardware is not None else ():
        if execution.has_assumed_devices and any(
            node.requested.type not in (None, "CPU", UNKNOWN) or node.requested.task
            for node in execution.nodes
        ):
            site = (execution.kind == "session" and execution.configured_at) or execution.stack.site
            if execution.is_local or execution.kind != "session":
                reason = "The devices that are visible here are not known, so missing ones were not found."
                advice = "Give the settings that choose the visible devices with `--args`, or in the source."
            else:
                reason = f"The cluster behind {quoted(site)} is not known, so missing devices were not found."
                advice = "Declare the cluster's jobs with `--devices`."
            yield "machine", Suspect(_at(site, reason, advice))
            return

"""Looking up, listing and removing the methods of generic functions."""

from __future__ import annotations

from rlite.library.api import Evaluator, RError, Strings, Value, builtin
from rlite.library.methods.dispatching import Generics, Signature, ranked
from rlite.library.methods.generics import generic_name, read_signature
from rlite.library.methods.registry import ANY, HOME, Classes, formal_name
from rlite.runtime.build import strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_strings
from rlite.runtime.collation import collation_key
from rlite.runtime.values import Attrs, RList


def _definition(r: Evaluator, f: Value, signature: Value, inherits: bool) -> Function | None:
    generic = r.state(Generics).get(generic_name(f))
    if generic is None:
        return None
    target = read_signature(generic, signature)
    padded = (*target, *[ANY] * generic.width)[: max(generic.width, len(target))]
    fits: list[Signature] = [target] if target in generic.methods else []
    if inherits:
        fits = ranked(generic, [r.state(Classes).paths(name) for name in padded])
    if not fits:
        return generic.default if inherits else None
    defined = (*fits[0], *[ANY] * len(target))[: max(len(target), len(fits[0]))]
    arguments = generic.arguments[: len(defined)]
    attrs: Attrs = {
        "target": strings(padded[: len(defined)], arguments),
        "defined": strings(defined, arguments),
        "class": formal_name("MethodDefinition", "methods"),
    }
    return generic.methods[fits[0]].replace_attrs(attrs)


def _declare_finder(name: str, tester: str, inherits: bool, which: str) -> None:
    def find(r: Evaluator, f: Value, signature: Value, optional: bool) -> Function | None:
        method = _definition(r, f, signature, inherits)
        if method is None and not optional:
            listed = ", ".join(map(str, as_strings(signature)))
            raise RError(f"no method found for function '{generic_name(f)}' and signature {listed}")
        return method

    def test(r: Evaluator, f: Value, signature: Value) -> bool:
        if signature is None:
            return has_methods(r, f)
        return _definition(r, f, signature, inherits) is not None

    find.__doc__ = f"A generic's method {which}."
    test.__doc__ = f"Whether a generic has a method {which}."
    builtin(f"{name}(f, signature = character(), optional = FALSE)")(find)
    builtin(f"{tester}(f, signature = NULL, where)", ignore=("where",))(test)


_declare_finder("getMethod", "existsMethod", False, "for exactly these classes")
_declare_finder("selectMethod", "hasMethod", True, "for these classes, inherited or not")


@builtin("isGeneric(f, where)", ignore=("where",))
def is_generic(r: Evaluator, f: str) -> bool:
    """Whether a name is that of a formal generic function."""
    return f in r.state(Generics) or f in ("show", "initialize")


@builtin("hasMethods(f, where, package)", ignore=("where", "package"))
def has_methods(r: Evaluator, f: Value) -> bool:
    """Whether any method has been set for a generic."""
    return bool(getattr(r.state(Generics).get(generic_name(f)), "methods", None))


@builtin("getGenerics(where, searchForm = FALSE)", ignore=("where",))
def get_generics(r: Evaluator) -> Value:
    """The names of the generic functions that have been defined, or given methods."""
    return strings(sorted(r.state(Generics), key=collation_key))


@builtin("getGeneric(f)")
def get_generic(r: Evaluator, f: str) -> Function:
    """The generic function of this name."""
    if not is_generic(r, f):
        raise RError(f"no generic function found for ‘{f}’")
    return r.find_function(f, r.global_env)


@builtin("removeMethod(f, signature, where)", ignore=("where",))
def remove_method(r: Evaluator, f: Value, signature: Value) -> bool:
    """Forget a method; say whether there was one."""
    generic = r.state(Generics).get(generic_name(f))
    if generic is None or (classes := read_signature(generic, signature)) not in generic.methods:
        return False
    generic.change(classes, None)
    return True


@builtin("removeGeneric(f, where)", ignore=("where",))
def remove_generic(r: Evaluator, f: str) -> bool:
    """Forget a generic function and its methods; say whether there was one."""
    generic = r.state(Generics).pop(f, None)
    if generic is not None and not generic.is_internal and f in r.global_env:
        r.global_env.remove(f)
    return generic is not None


def _show_signatures(
    r: Evaluator, name: str, classes: set[str], has_code: bool, has_heirs: bool
) -> None:
    generic = r.state(Generics)[name]

    def listed(signature: Signature) -> str:
        return ", ".join(map('{}="{}"'.format, generic.arguments, generic.padded(signature)))

    heirs = generic.inherited if has_heirs else {}
    signatures = {*generic.methods, *heirs, *[(ANY,)] * (generic.default is not None)}
    chosen = [each for each in signatures if not classes or classes.intersection(each)]
    if classes and not chosen:
        return
    is_own = generic.default is None and not generic.is_internal
    r.out.line(f"Function: {name} (package {HOME if is_own else 'base'})")
    for signature in sorted(chosen, key=lambda each: list(map(str.lower, generic.padded(each)))):
        r.out.line(listed(signature))
        if signature in heirs:
            r.out.line(f"    (inherited from: {listed(heirs[signature])})")
        elif has_code:
            r.out.show(generic.methods.get(signature, generic.default))
            r.out.lines(["", ""])
    r.out.line()


@builtin(
    "showMethods(f = character(), where, classes = NULL, includeDefs = FALSE,"
    " inherited = !includeDefs)",
    visible=False,
    ignore=("where",),
)
def show_methods(
    r: Evaluator, f: Value, classes: Strings, includedefs: bool, inherited: bool
) -> None:
    """List the signatures that generics have methods for, perhaps only those of some classes."""
    names = [generic_name(f)] if isinstance(f, Function) else as_strings(f).tolist()
    for name in names or sorted(r.state(Generics), key=collation_key):
        if name in r.state(Generics):
            _show_signatures(r, name, set(classes), includedefs, inherited)
        else:
            r.out.lines(["", f'Function "{name}":', " <not an S4 generic function>"])


@builtin("findMethod(f, signature, where)", ignore=("where",))
def find_method(r: Evaluator, f: Value, signature: Value) -> RList:
    """A list of the environments that hold a method for exactly these classes."""
    return RList([] if _definition(r, f, signature, False) is None else [r.global_env])

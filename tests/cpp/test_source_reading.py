"""Properties of the code that reads C++ without a compiler."""

from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from ascendc_skills.cpp.rewrite import rewrite
from ascendc_skills.cpp.structs import Field, structs
from ascendc_skills.errors import InputError

QUICK = settings(max_examples=200, derandomize=True, deadline=None)
HEAD = '# 1 "a.asc"\n__emu_global__ void k(int a);\n'
PIECES = [*"(){}<>;,\n \"'\\:=[]", "<<<", ">>>", "k", "k<<<1>>>(0)", 'R"(', ')"', "1'0", "struct ", "namespace "]
PIECES += ["__emu_global__ ", "__emu_vf__ ", "__emu_mix__(1,\n2)", "__emu_task__(", "if constexpr (::emu::self"]
SOUP = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
GAP = st.sampled_from(["", " ", "\n", " \n  "])


@QUICK
@given(SOUP)
@example('__emu_task__(R"(\n)" KERNEL_TYPE_AIV_ONLY)')
def test_any_text_keeps_its_lines_or_is_refused(text):
    structs(text)
    with suppress(InputError):
        assert rewrite(HEAD + text, "/ours").text.count("\n") == (HEAD + text).count("\n")


@QUICK
@given(
    st.sampled_from(["k", "::k", "ns :: k", "k<int, (2 > 1)>", "k<A<B>>"]),
    st.sampled_from(["8", "n >> 1, 0, s", "f(a, b), nullptr, v[1]", "static_cast<int>(n)", "T<U<V<int>>>::n"]),
    st.sampled_from(["", "a", '")", g(1)', "'('", "[] { return 1; }()"]),
    GAP,
    GAP,
)
def test_a_launch_keeps_its_parts(name, blocks, arguments, before, after):
    text = rewrite(f'{HEAD}x = "<<<"; {name}{before}<<<{blocks}>>>{after}({arguments}); y;', "/ours").text
    assert text.endswith(f"::emu::blocks({blocks})), {name}{before}{after}({arguments}), ::emu::leave()); y;")
    assert 'x = "<<<"; (::emu::launch(' in text


def test_fields_are_told_from_everything_else():
    code = """namespace a { namespace { } typedef struct { int n; } Plain;
        class __attribute__((packed)) B final : public A { public: B() { int local; } static int s; using T = int;
            int f(int x) const; enum E { X, Y }; struct In { half h; }; float u = g(1, 2), v[2][N + 1]{}; In in; }; }"""
    assert structs(code) == {
        "a::Plain": [Field("n", "int", "")],
        "a::B::In": [Field("h", "half", "")],
        "a::B": [Field("u", "float", ""), Field("v", "float", "[2][N+1]"), Field("in", "In", "")],
    }


def test_parameters_are_split_at_their_own_commas():
    deep = "(" * 50_000 + "," + ")" * 50_000
    source = rewrite(f"{HEAD}__emu_global__ void f(A<B<1, (2 < 3)>, C> a, int b = {deep}, int* c);", "/ours")
    assert source.kernels["f"].parameters == ["A a", " int b = ", " int* c"]

"""What the library adds to a user's build."""

from harness import Case, Row, python
from harness.contenders import ROOT, get_compiler_command, run_command

REGRESS_FIT = """
#include <regress/regress.hpp>
Eigen::VectorXd fit(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) {
  return regress::LinearRegression{}.fit(X, y).coef();
}
"""

EIGEN_FIT = """
#include <Eigen/Dense>
Eigen::VectorXd fit(const Eigen::MatrixXd& X, const Eigen::VectorXd& y) {
  return X.colPivHouseholderQr().solve(y);
}
"""


def compile_unit(case: Case, source: str, *flags: str) -> list[float]:
    case.file("unit.cpp").write_text(source)
    command = [*get_compiler_command(), *flags]
    case.time(lambda: run_command(*command, "-c", case.file("unit.cpp"), "-o", case.file("unit.o")))
    return []


def regress_fit(case: Case) -> list[float]:
    return compile_unit(case, REGRESS_FIT)


def compiled_fit(case: Case) -> list[float]:
    return compile_unit(case, REGRESS_FIT, "-DREGRESS_COMPILED")


def compile_example(case: Case, name: str) -> list[float]:
    source = (ROOT / "examples" / name).read_text()
    return compile_unit(case, source, "-DREGRESS_COMPILED", '-DREGRESS_EXAMPLE_DATA="cars.csv"')


def compiled_mixed_columns(case: Case) -> list[float]:
    return compile_example(case, "mixed_columns.cpp")


def compiled_model_files(case: Case) -> list[float]:
    return compile_example(case, "model_files.cpp")


def eigen_fit(case: Case) -> list[float]:
    return compile_unit(case, EIGEN_FIT)


def regress_include(case: Case) -> list[float]:
    return compile_unit(case, "#include <regress/regress.hpp>\n")


def eigen_include(case: Case) -> list[float]:
    return compile_unit(case, "#include <Eigen/Dense>\n")


QR = [python("Eigen's QR", eigen_fit)]

ROWS = [
    Row("compile-fit", "a fit, header-only", regress_fit, None, QR, 1 / 1.8),
    Row("compile-fit-compiled", "a fit, with `regress::compiled`", compiled_fit, None, QR, 1 / 0.8),
    Row("compile-columns", "`mixed_columns.cpp`, likewise", compiled_mixed_columns, None, QR, 1 / 2),
    Row("compile-files", "`model_files.cpp`, likewise", compiled_model_files, None, QR, 1 / 2),
    Row(
        "compile-include",
        "compiling `regress.hpp`",
        regress_include,
        None,
        [python("`Eigen/Dense`", eigen_include)],
        1 / 2,
    ),
]

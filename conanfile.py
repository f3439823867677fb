"""The Conan 2 recipe: `conan create .` packages this checkout."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, cmake_layout


class RegressRecipe(ConanFile):
    name = "regress"
    description = "Fast, accurate regression for C++23"
    license = "MIT"
    topics = ("regression", "statistics", "machine-learning", "eigen", "header-only")
    package_type = "header-library"
    settings = ("os", "arch", "compiler", "build_type")
    implements = ("auto_header_only",)
    generators = ("CMakeDeps", "CMakeToolchain")
    exports_sources = ("CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*", "tools/export_sklearn*")

    def set_version(self) -> None:
        header = Path(self.recipe_folder, "include/regress/core/version.hpp").read_text()
        self.version = ".".join(re.findall(r"#define REGRESS_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header))

    def requirements(self) -> None:
        self.requires("eigen/[>=3.4 <6]")
        self.requires("nlohmann_json/[>=3.10 <4]")

    def validate(self) -> None:
        check_min_cppstd(self, 23)

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        disabled = ("REGRESS_BUILD_TESTS", "REGRESS_BUILD_EXAMPLES", "REGRESS_WITH_MPI")
        CMake(self).configure(dict.fromkeys(disabled, "OFF"))

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        # The installed config file finds OpenMP and MPI, and defines regress::compiled. Conan's would not.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["."]

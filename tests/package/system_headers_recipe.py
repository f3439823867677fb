"""Packages headers that are installed on this machine, so that the Conan test needs no remote."""

import os

from conan import ConanFile
from conan.tools.files import copy

CMAKE_NAMES = {
    "eigen": ("Eigen3", "Eigen3::Eigen"),
    "nlohmann_json": ("nlohmann_json", "nlohmann_json::nlohmann_json"),
}


class SystemHeadersRecipe(ConanFile):
    package_type = "header-library"

    def package(self):
        pattern = "Eigen/*" if self.name == "eigen" else "nlohmann/*"
        copy(self, pattern, os.environ["INCLUDE_DIRECTORY"], os.path.join(self.package_folder, "include"))

    def package_info(self):
        file_name, target_name = CMAKE_NAMES[self.name]
        self.cpp_info.set_property("cmake_file_name", file_name)
        self.cpp_info.set_property("cmake_target_name", target_name)

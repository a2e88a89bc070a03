"""Weft's recipe for Spack 1.0 or later. It builds the clone that holds it."""

# Spack supplies its modules when it loads a recipe, so mypy sees none of their types.
# mypy: disable-error-code="import-not-found, misc"

from pathlib import Path

from spack.package import depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

SCALARS = ("float", "double", "complex_float", "complex_double")
INDICES = ("32_32", "64_32", "64_64")


class Weft(CMakePackage):
    """Performance-portable sparse kernels on Kokkos."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("shared", default=True, description="Build a shared library")
    variant("tool", default=True, description="Build the weft command")
    variant(
        "scalars",
        default=",".join(SCALARS),
        values=SCALARS,
        multi=True,
        description="Scalar types to compile",
    )
    variant(
        "indices",
        default=",".join(INDICES),
        values=INDICES,
        multi=True,
        description="Bits of offset and ordinal to compile",
    )

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("kokkos@3.4:5")
    depends_on("zlib-api")
    depends_on("cli11", when="+tool")
    depends_on("cuda@12:", when="^kokkos+cuda")
    depends_on("googletest", type="test")
    requires("^kokkos+cuda_lambda", when="^kokkos@:4+cuda")

    def cmake_args(self) -> list[str]:
        kokkos = self["kokkos"]
        arguments = [
            self.define("Kokkos_ROOT", kokkos.prefix),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("Weft_ENABLE_TOOL", "tool"),
            self.define_from_variant("Weft_SCALARS", "scalars"),
            self.define_from_variant("Weft_INDICES", "indices"),
            self.define("Weft_ENABLE_TESTS", self.run_tests),
            self.define("Weft_ENABLE_BENCHMARK", False),
            self.define("Weft_ENABLE_EXAMPLE", False),
        ]
        if self.spec.satisfies("^kokkos+cuda"):
            arguments.append(self.define("CMAKE_CXX_COMPILER", kokkos.kokkos_cxx))
            arguments.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        return arguments

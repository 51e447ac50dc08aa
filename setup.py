"""The metadata is in pyproject.toml; this maps configs/ into the package and builds the kernel."""

import sysconfig
from glob import glob

from setuptools import Extension, find_packages, setup

# Free-threaded Python has no stable ABI, so the kernel fails to build there and is left out.
stable_abi = {} if sysconfig.get_config_var("Py_GIL_DISABLED") else {"py_limited_api": "cp311"}
kernel = Extension(
    "spacy_weidc.runtime._kernel",
    sources=["kernel/module.c"],
    depends=sorted(glob("kernel/*.h")),
    extra_compile_args=["-O3"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
    # Without a compiler the install goes on, and the tagger runs on ONNX Runtime.
    optional=True,
)

setup(
    packages=[*find_packages(include=["spacy_weidc*"]), "spacy_weidc.configs", "zh_weidc"],
    package_dir={"spacy_weidc.configs": "configs"},
    package_data={
        "spacy_weidc": ["py.typed", "runtime/*.pyi"],
        "spacy_weidc.configs": ["*.cfg", "wobert/*.cfg"],
        "zh_weidc": ["*.json", "*.cfg", "*.md", "tokenizer/**/*"],
    },
    ext_modules=[kernel],
    options={"bdist_wheel": stable_abi},
    include_package_data=False,
)

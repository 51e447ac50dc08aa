"""The metadata is in pyproject.toml; this maps configs/ into the package."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["spacy_weidc*"]), "spacy_weidc.configs", "zh_weidc"],
    package_dir={"spacy_weidc.configs": "configs"},
    package_data={
        "spacy_weidc": ["py.typed"],
        "spacy_weidc.configs": ["*.cfg"],
        "zh_weidc": ["*.json", "*.cfg", "*.md", "tokenizer/*"],
    },
    include_package_data=False,
)

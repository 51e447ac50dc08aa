"""The WeiDC paper's tables, measured with this project's trainer."""

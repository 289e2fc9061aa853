import pytest

pytest.register_assert_rewrite("tests.features.together.machine")

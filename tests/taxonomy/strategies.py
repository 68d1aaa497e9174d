from hypothesis import strategies as st

from teamform.taxonomy.attributes import PROMINENT_ATTRIBUTES

CRITERIA = st.fixed_dictionaries(
    {},
    optional={
        name: st.dictionaries(st.sampled_from(values), st.floats(0, 1), min_size=1, max_size=1)
        for name, values in PROMINENT_ATTRIBUTES.items()
    },
)

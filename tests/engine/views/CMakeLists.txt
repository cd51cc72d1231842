tapeline_add_tests(views
  SOURCES
    admission_test.cpp
    averages_test.cpp
    calendar_test.cpp
    candles_test.cpp
    carry_over_test.cpp
    image_rig.cpp
    image_test.cpp
    level_test.cpp
    outlier_parts_test.cpp
    outliers_test.cpp
    rig.cpp
    settings_test.cpp
    timeline_test.cpp
    views_test.cpp
  LIBRARIES tapeline_model tapeline_views hwy::hwy)

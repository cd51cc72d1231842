add_test(NAME peers COMMAND python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR} -p *_test.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

find_package(FastFloat REQUIRED)
find_package(LibArchive REQUIRED)
find_package(simdjson REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

add_library(tapeline_files STATIC
  backward_chunks.cpp causes.cpp chunk_reader.cpp csv_rows.cpp csv_scanner.cpp decompression.cpp fields.cpp
  file_source.cpp input.cpp input_file.cpp json_rows.cpp merge.cpp numbers.cpp parsed_chunk.cpp pipeline.cpp
  positions.cpp reporter.cpp resume_plan.cpp settings.cpp short_numbers.cpp survey_cells.cpp survey_header.cpp
  survey_order.cpp text.cpp time_census.cpp time_format.cpp time_parser.cpp time_spellings.cpp)
target_link_libraries(tapeline_files
  PUBLIC tapeline_records absl::function_ref
  PRIVATE absl::flat_hash_map absl::strings absl::time FastFloat::fast_float fmt::fmt hwy::hwy
          LibArchive::LibArchive simdjson::simdjson tapeline_temporary_file Threads::Threads ${ISAL_LIBRARY})

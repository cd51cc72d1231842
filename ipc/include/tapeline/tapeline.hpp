// The whole client library.
#pragma once

#include <tapeline/producer.hpp>
#include <tapeline/subscriber.hpp>

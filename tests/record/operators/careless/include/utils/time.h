// It has the name of a header of the system.
#pragma once

int Width();

// The toolkit lays out the insides of teams here. The stand-in lacks those types.
#pragma once

// The toolkit lays out the insides of resources here. The stand-in lacks those types.
#pragma once

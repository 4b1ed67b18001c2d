"""Structure alone: orders, triangulation, clique trees and separation."""
